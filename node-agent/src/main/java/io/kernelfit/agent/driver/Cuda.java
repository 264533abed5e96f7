package io.kernelfit.agent.driver;

import io.kernelfit.api.node.Reason;
import java.util.Optional;

/**
 * The part of CUDA's driver API that the checks use. Every call is checked, and throws {@link
 * GpuException}. Nothing is ever freed: the process that uses this exits within seconds.
 */
public interface Cuda {
  /** Set to {@code foreign} to use the binding of Arm machines on x86-64 too. */
  String BINDING_VARIABLE = "KERNELFIT_CUDA_BINDING";

  /** The values of {@code CUdevice_attribute} that we read. */
  enum Attribute {
    MULTIPROCESSORS(16),
    COMPUTE_MODE(20),
    CAPABILITY_MAJOR(75),
    CAPABILITY_MINOR(76);

    final int id;

    Attribute(int id) {
      this.id = id;
    }
  }

  /** Through JCuda where its native library loads, else through {@code java.lang.foreign}. */
  static Cuda open() {
    boolean jcuda =
        "amd64".equals(System.getProperty("os.arch"))
            && !"foreign".equals(System.getenv(BINDING_VARIABLE));
    Optional<Cuda> cuda = jcuda ? JCudaBinding.open() : Optional.empty();
    return cuda.or(ForeignBinding::open)
        .orElseThrow(() ->
            new GpuException(
                Reason.NO_DRIVER,
                "libcuda.so.1 was not found: no NVIDIA driver is installed, or the container"
                    + " runtime did not mount it"));
  }

  String binding();

  /** Needs no {@link #init}, and touches no GPU. */
  int driverVersion();

  void init();

  int deviceCount();

  String name(int device);

  byte[] uuid(int device);

  long totalMemory(int device);

  int attribute(Attribute attribute, int device);

  /** Makes a context on the first visible device. The calls below need it. */
  void createContext();

  long freeMemory();

  long allocate(long bytes);

  void upload(long to, byte[] from);

  byte[] download(long from, int bytes);

  void copy(long to, long from, long bytes);

  /** Loads a cubin, or PTX that ends in a zero byte. */
  long load(byte[] image);

  long function(long module, String name);

  void launch(long function, int blocks, int threads, long... arguments);

  void synchronize();

  long createEvent();

  void record(long event);

  float elapsedMillis(long start, long end);
}
