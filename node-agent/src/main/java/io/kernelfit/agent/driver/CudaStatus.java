package io.kernelfit.agent.driver;

import io.kernelfit.api.node.Reason;
import io.kernelfit.core.gpu.CudaError;
import java.util.Optional;

/** Turns what a CUDA call returned into the kind of fault that it stands for. */
final class CudaStatus {
  private CudaStatus() {}

  static void check(String call, int code) {
    if (code == 0) {
      return;
    }
    Optional<CudaError> error = CudaError.of(code);
    Reason reason = reason(call, error.orElse(CudaError.UNKNOWN));
    String meaning = error.map(known -> " (" + known.text() + ")").orElse("");
    throw new GpuException(reason, call + " returned " + code + meaning + advice(reason), code);
  }

  private static Reason reason(String call, CudaError error) {
    return switch (error) {
      case OUT_OF_MEMORY -> Reason.BUSY;
      case STUB_LIBRARY -> Reason.STUB_LIBRARY;
      case INSUFFICIENT_DRIVER, SYSTEM_DRIVER_MISMATCH, COMPAT_NOT_SUPPORTED_ON_DEVICE ->
          Reason.DRIVER_MISMATCH;
      case DEVICE_UNAVAILABLE, SYSTEM_NOT_READY -> Reason.DEVICE_UNAVAILABLE;
      case NO_DEVICE, INVALID_DEVICE -> Reason.NO_DEVICE;
      case ECC_UNCORRECTABLE, NVLINK_UNCORRECTABLE -> Reason.STICKY_FAULT;
      default -> error.sticky() ? Reason.STICKY_FAULT : byCall(call);
    };
  }

  private static Reason byCall(String call) {
    return switch (call) {
      case "cuModuleLoadData", "cuModuleGetFunction" -> Reason.LOAD_REFUSED;
      case "cuLaunchKernel" -> Reason.LAUNCH_REFUSED;
      default -> Reason.DRIVER_ERROR;
    };
  }

  private static String advice(Reason reason) {
    return switch (reason) {
      case STUB_LIBRARY -> "; take the toolkit's stubs folder off the library path";
      case DRIVER_MISMATCH -> "; reload the kernel module or reboot, and remove any cuda-compat";
      default -> "";
    };
  }
}
