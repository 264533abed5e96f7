package io.kernelfit.agent.driver;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** CUDA through {@code java.lang.foreign}, for the machines where JCuda does not load. */
final class ForeignBinding implements Cuda {
  private static final int CUDA_ERROR_NOT_FOUND = 500;
  private static final int RESULT_BYTES = 256;

  private final NativeLibrary library;
  private final MemorySegment result = Arena.global().allocate(RESULT_BYTES, Long.BYTES);

  private ForeignBinding(NativeLibrary library) {
    this.library = library;
  }

  static Optional<Cuda> open() {
    return NativeLibrary.open("libcuda.so.1", CUDA_ERROR_NOT_FOUND).map(ForeignBinding::new);
  }

  @Override
  public String binding() {
    return "java.lang.foreign";
  }

  @Override
  public int driverVersion() {
    return query("cuDriverGetVersion").get(JAVA_INT, 0);
  }

  @Override
  public void init() {
    call("cuInit", 0);
  }

  @Override
  public int deviceCount() {
    return query("cuDeviceGetCount").get(JAVA_INT, 0);
  }

  @Override
  public String name(int device) {
    return query("cuDeviceGetName", RESULT_BYTES, device(device)).getString(0);
  }

  @Override
  public byte[] uuid(int device) {
    return query("cuDeviceGetUuid", device(device)).asSlice(0, 16).toArray(JAVA_BYTE);
  }

  @Override
  public long totalMemory(int device) {
    return query("cuDeviceTotalMem_v2", device(device)).get(JAVA_LONG, 0);
  }

  @Override
  public int attribute(Attribute attribute, int device) {
    return query("cuDeviceGetAttribute", attribute.id, device(device)).get(JAVA_INT, 0);
  }

  @Override
  public void createContext() {
    call("cuCtxCreate_v2", result.address(), 0, device(0));
  }

  @Override
  public long freeMemory() {
    return query("cuMemGetInfo_v2", result.address() + Long.BYTES).get(JAVA_LONG, 0);
  }

  @Override
  public long allocate(long bytes) {
    return query("cuMemAlloc_v2", bytes).get(JAVA_LONG, 0);
  }

  @Override
  public void upload(long to, byte[] from) {
    try (Arena arena = Arena.ofConfined()) {
      call("cuMemcpyHtoD_v2", to, arena.allocateFrom(JAVA_BYTE, from).address(), from.length);
    }
  }

  @Override
  public byte[] download(long from, int bytes) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment to = arena.allocate(bytes);
      call("cuMemcpyDtoH_v2", to.address(), from, bytes);
      return to.toArray(JAVA_BYTE);
    }
  }

  @Override
  public void copy(long to, long from, long bytes) {
    call("cuMemcpyDtoD_v2", to, from, bytes);
  }

  @Override
  public long load(byte[] image) {
    long address = Arena.global().allocateFrom(JAVA_BYTE, image).address();
    return query("cuModuleLoadData", address).get(JAVA_LONG, 0);
  }

  @Override
  public long function(long module, String name) {
    try (Arena arena = Arena.ofConfined()) {
      return query("cuModuleGetFunction", module, arena.allocateFrom(name).address())
          .get(JAVA_LONG, 0);
    }
  }

  @Override
  public void launch(long function, int blocks, int threads, long... arguments) {
    try (Arena arena = Arena.ofConfined()) {
      long[] pointers = new long[arguments.length];
      for (int i = 0; i < arguments.length; i++) {
        pointers[i] = arena.allocateFrom(JAVA_LONG, arguments[i]).address();
      }
      long parameters = arena.allocateFrom(JAVA_LONG, pointers).address();
      call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, 0, 0, parameters, 0);
    }
  }

  @Override
  public void synchronize() {
    call("cuCtxSynchronize");
  }

  @Override
  public long createEvent() {
    return query("cuEventCreate", 0).get(JAVA_LONG, 0);
  }

  @Override
  public void record(long event) {
    call("cuEventRecord", event, 0);
  }

  @Override
  public float elapsedMillis(long start, long end) {
    return query("cuEventElapsedTime", start, end).get(JAVA_FLOAT, 0);
  }

  private int device(int ordinal) {
    return query("cuDeviceGet", ordinal).get(JAVA_INT, 0);
  }

  /** Calls a function whose first parameter receives its result. */
  private MemorySegment query(String function, long... rest) {
    long[] arguments = new long[rest.length + 1];
    arguments[0] = result.address();
    System.arraycopy(rest, 0, arguments, 1, rest.length);
    call(function, arguments);
    return result;
  }

  private void call(String function, long... arguments) {
    CudaStatus.check(function.replace("_v2", ""), library.call(function, arguments));
  }
}
