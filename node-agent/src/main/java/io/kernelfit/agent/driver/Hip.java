package io.kernelfit.agent.driver;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.kernelfit.api.node.Reason;
import io.kernelfit.core.diagnosis.HipErrors;
import io.kernelfit.core.gpu.CudaError;
import io.kernelfit.core.gpu.Vendor;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * As much of the HIP runtime as one launch takes. It frees nothing, since its process is
 * short-lived.
 */
public final class Hip {
  private static final List<String> NAMES =
      List.of(
          "libamdhip64.so.7",
          "libamdhip64.so.6",
          "libamdhip64.so.5",
          "libamdhip64.so",
          "/opt/rocm/lib/libamdhip64.so");
  private static final int NOT_SUPPORTED = 801;

  private final NativeLibrary library;
  private final Arena arena = Arena.global();

  private Hip(NativeLibrary library) {
    this.library = library;
  }

  public static Hip open() {
    return NAMES.stream()
        .flatMap(name -> NativeLibrary.open(name, NOT_SUPPORTED).stream())
        .findFirst()
        .map(Hip::new)
        .orElseThrow(() ->
            new GpuException(
                Reason.UNSUPPORTED,
                "the HIP runtime (libamdhip64), or a library that it needs, is not on the library path"));
  }

  /** Takes the first visible GPU, and gives its PCI address. */
  public String start() {
    call(Reason.DEVICE_UNAVAILABLE, "hipInit", 0);
    call(Reason.DEVICE_UNAVAILABLE, "hipSetDevice", 0);
    MemorySegment address = arena.allocate(64);
    call(Reason.DRIVER_ERROR, "hipDeviceGetPCIBusId", address.address(), address.byteSize() - 1, 0);
    return address.getString(0).toLowerCase(Locale.ROOT);
  }

  /** The handle of a kernel in a code object. */
  public long load(byte[] codeObject, String kernel) {
    MemorySegment handle = arena.allocate(JAVA_LONG);
    call(
        Reason.LOAD_REFUSED,
        "hipModuleLoadData",
        handle.address(),
        arena.allocateFrom(JAVA_BYTE, codeObject).address());
    call(
        Reason.LOAD_REFUSED,
        "hipModuleGetFunction",
        handle.address(),
        handle.get(JAVA_LONG, 0),
        arena.allocateFrom(kernel).address());
    return handle.get(JAVA_LONG, 0);
  }

  /** The device address of a copy. */
  public long upload(int[] words) {
    MemorySegment pointer = arena.allocate(JAVA_LONG);
    MemorySegment host = arena.allocateFrom(JAVA_INT, words);
    call(Reason.DRIVER_ERROR, "hipMalloc", pointer.address(), host.byteSize());
    call(
        Reason.DRIVER_ERROR,
        "hipMemcpyHtoD",
        pointer.get(JAVA_LONG, 0),
        host.address(),
        host.byteSize());
    return pointer.get(JAVA_LONG, 0);
  }

  public int[] download(long device, int words) {
    MemorySegment host = arena.allocate(JAVA_INT, words);
    call(Reason.DRIVER_ERROR, "hipMemcpyDtoH", host.address(), device, host.byteSize());
    return host.toArray(JAVA_INT);
  }

  /** Runs a kernel whose parameters are each 64 bits wide, and waits for it. */
  public void launch(long kernel, int blocks, int threads, long... parameters) {
    long[] pointers =
        Arrays.stream(parameters)
            .map(value -> arena.allocateFrom(JAVA_LONG, value).address())
            .toArray();
    call(
        Reason.LAUNCH_REFUSED,
        "hipModuleLaunchKernel",
        kernel,
        blocks,
        1,
        1,
        threads,
        1,
        1,
        0,
        0,
        arena.allocateFrom(JAVA_LONG, pointers).address(),
        0);
    call(Reason.STICKY_FAULT, "hipDeviceSynchronize");
  }

  private void call(Reason onFailure, String function, long... arguments) {
    int status = library.call(function, arguments);
    if (status != 0) {
      String name =
          CudaError.of(status).map(error -> " " + HipErrors.name(error, Vendor.AMD)).orElse("");
      throw new GpuException(
          status == CudaError.OUT_OF_MEMORY.number() ? Reason.BUSY : onFailure,
          function + " returned " + status + name,
          status);
    }
  }
}
