package io.kernelfit.agent.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.kernelfit.api.node.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;

/** NVIDIA's management library, which describes the GPUs without using any of their memory. */
public final class Nvml {
  static final int NOT_SUPPORTED = 3;
  static final int NO_PERMISSION = 4;
  static final int NOT_FOUND = 6;
  static final int INSUFFICIENT_SIZE = 7;
  static final int TIMEOUT = 10;
  private static final int DRIVER_NOT_LOADED = 9;
  private static final int FUNCTION_NOT_FOUND = 13;
  private static final int GPU_IS_LOST = 15;
  private static final int RESET_REQUIRED = 16;
  private static final int VERSION_MISMATCH = 18;

  /** Room for the longest string or structure that we ask for. */
  static final int RESULT_BYTES = 96;

  private final NativeLibrary library;

  /** Where each call's result goes. */
  final MemorySegment result = Arena.global().allocate(RESULT_BYTES, Long.BYTES);

  private Nvml(NativeLibrary library) {
    this.library = library;
  }

  /** Empty where the library is not installed, as on a Jetson. */
  public static Optional<Nvml> open() {
    Optional<Nvml> nvml =
        NativeLibrary.open("libnvidia-ml.so.1", FUNCTION_NOT_FOUND).map(Nvml::new);
    nvml.ifPresent(opened -> opened.require("nvmlInit_v2"));
    return nvml;
  }

  public String driverVersion() {
    require("nvmlSystemGetDriverVersion", result.address(), RESULT_BYTES);
    return result.getString(0);
  }

  public int deviceCount() {
    require("nvmlDeviceGetCount_v2", result.address());
    return result.get(JAVA_INT, 0);
  }

  /** Empty for a GPU that this container may not open. */
  public Optional<NvmlDevice> device(int index) {
    return handle("nvmlDeviceGetHandleByIndex_v2", index);
  }

  public Optional<NvmlDevice> device(String uuid) {
    return handle("nvmlDeviceGetHandleByUUID", Arena.global().allocateFrom(uuid).address());
  }

  Optional<NvmlDevice> handle(String function, long... arguments) {
    long[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = result.address();
    int status = call(function, all);
    if (status == NO_PERMISSION || status == NOT_FOUND || status == NOT_SUPPORTED) {
      return Optional.empty();
    }
    if (status != 0) {
      throw failure(function, status);
    }
    return Optional.of(new NvmlDevice(this, result.get(JAVA_LONG, 0)));
  }

  int call(String function, long... arguments) {
    return library.call(function, arguments);
  }

  void require(String function, long... arguments) {
    int status = call(function, arguments);
    if (status != 0) {
      throw failure(function, status);
    }
  }

  /** The status of a query that a device need not support. Throws only if the device is gone. */
  int attempt(String function, long... arguments) {
    int status = call(function, arguments);
    if (status == GPU_IS_LOST || status == RESET_REQUIRED) {
      throw failure(function, status);
    }
    return status;
  }

  static GpuException failure(String function, int status) {
    String said = " (" + function + " returned " + status + ")";
    return switch (status) {
      case DRIVER_NOT_LOADED ->
          new GpuException(Reason.NO_DRIVER, "NVIDIA's kernel module is not loaded" + said, status);
      case VERSION_MISMATCH ->
          new GpuException(
              Reason.DRIVER_MISMATCH,
              "the driver's libraries and its kernel module differ; reload the module, or reboot"
                  + said,
              status);
      case GPU_IS_LOST ->
          new GpuException(Reason.DEVICE_LOST, "it has fallen off the bus" + said, status);
      case RESET_REQUIRED ->
          new GpuException(Reason.DEVICE_LOST, "it needs a reset" + said, status);
      case NOT_SUPPORTED, FUNCTION_NOT_FOUND ->
          new GpuException(Reason.UNSUPPORTED, "NVML cannot tell" + said, status);
      default -> new GpuException(Reason.DRIVER_ERROR, "NVML failed" + said, status);
    };
  }
}
