package io.kernelfit.core.gpu;

import java.util.Arrays;
import java.util.Optional;

/**
 * The CUDA errors that a verdict predicts or a log is searched for. Both APIs share the numbers.
 */
public enum CudaError {
  INVALID_VALUE(1, "InvalidValue", "invalid argument"),
  OUT_OF_MEMORY(2, "MemoryAllocation", "out of memory"),
  NOT_INITIALIZED(3, "InitializationError", "initialization error"),
  INVALID_CONFIGURATION(9, "InvalidConfiguration", "invalid configuration argument"),
  INVALID_SYMBOL(13, "InvalidSymbol", "invalid device symbol"),
  STUB_LIBRARY(34, "StubLibrary", "CUDA driver is a stub library"),
  INSUFFICIENT_DRIVER(
      35, "InsufficientDriver", "CUDA driver version is insufficient for CUDA runtime version"),
  CALL_REQUIRES_NEWER_DRIVER(
      36, "CallRequiresNewerDriver", "API call is not supported in the installed CUDA driver"),
  DEVICE_UNAVAILABLE(46, "DevicesUnavailable", "CUDA-capable device(s) is/are busy or unavailable"),
  INVALID_DEVICE_FUNCTION(98, "InvalidDeviceFunction", "invalid device function"),
  NO_DEVICE(100, "NoDevice", "no CUDA-capable device is detected"),
  INVALID_DEVICE(101, "InvalidDevice", "invalid device ordinal"),
  INVALID_IMAGE(200, "InvalidKernelImage", "device kernel image is invalid"),
  NO_BINARY_FOR_GPU(
      209, "NoKernelImageForDevice", "no kernel image is available for execution on the device"),
  ECC_UNCORRECTABLE(214, "ECCUncorrectable", "uncorrectable ECC error encountered"),
  INVALID_PTX(218, "InvalidPtx", "a PTX JIT compilation failed"),
  NVLINK_UNCORRECTABLE(
      220, "NvlinkUncorrectable", "uncorrectable NVLink error detected during the execution"),
  JIT_COMPILER_NOT_FOUND(221, "JitCompilerNotFound", "PTX JIT compiler library not found"),
  UNSUPPORTED_PTX_VERSION(
      222, "UnsupportedPtxVersion", "the provided PTX was compiled with an unsupported toolchain"),
  JIT_COMPILATION_DISABLED(223, "JitCompilationDisabled", "PTX JIT compilation was disabled"),
  UNSUPPORTED_DEVSIDE_SYNC(
      225,
      "UnsupportedDevSideSync",
      "the provided PTX contains unsupported call to cudaDeviceSynchronize"),
  CONTAINED(226, "Contained", "Invalid access of peer GPU memory over nvlink or a hardware error"),
  INVALID_SOURCE(300, "InvalidSource", "device kernel image is invalid"),
  NOT_FOUND(500, "SymbolNotFound", "named symbol not found"),
  ILLEGAL_ADDRESS(700, "IllegalAddress", "an illegal memory access was encountered"),
  LAUNCH_OUT_OF_RESOURCES(701, "LaunchOutOfResources", "too many resources requested for launch"),
  LAUNCH_TIMEOUT(702, "LaunchTimeout", "the launch timed out and was terminated"),
  ASSERT(710, "Assert", "device-side assert triggered"),
  HARDWARE_STACK_ERROR(714, "HardwareStackError", "hardware stack error"),
  ILLEGAL_INSTRUCTION(715, "IllegalInstruction", "an illegal instruction was encountered"),
  MISALIGNED_ADDRESS(716, "MisalignedAddress", "misaligned address"),
  INVALID_ADDRESS_SPACE(
      717, "InvalidAddressSpace", "operation not supported on global/shared address space"),
  INVALID_PC(718, "InvalidPc", "invalid program counter"),
  LAUNCH_FAILED(719, "LaunchFailure", "unspecified launch failure"),
  COOPERATIVE_LAUNCH_TOO_LARGE(
      720, "CooperativeLaunchTooLarge", "too many blocks in cooperative launch"),
  TENSOR_MEMORY_LEAK(721, "TensorMemoryLeak", "tensor memory not completely freed"),
  SYSTEM_NOT_READY(802, "SystemNotReady", "system not yet initialized"),
  SYSTEM_DRIVER_MISMATCH(
      803,
      "SystemDriverMismatch",
      "system has unsupported display driver / cuda driver combination"),
  COMPAT_NOT_SUPPORTED_ON_DEVICE(
      804, "CompatNotSupportedOnDevice", "forward compatibility was attempted on non supported HW"),
  MPS_CLIENT_TERMINATED(
      810, "MpsClientTerminated", "the MPS client has been terminated by the server"),
  EXTERNAL_DEVICE(
      911, "ExternalDevice", "an async error has occured in external entity outside of CUDA"),
  UNKNOWN(999, "Unknown", "unknown error");

  private final int number;
  private final String runtimeName;
  private final String text;

  CudaError(int number, String runtimeName, String text) {
    this.number = number;
    this.runtimeName = "cudaError" + runtimeName;
    this.text = text;
  }

  public static Optional<CudaError> of(int number) {
    return Arrays.stream(values()).filter(error -> error.number == number).findFirst();
  }

  public int number() {
    return number;
  }

  /** Such as {@code cudaErrorNoKernelImageForDevice}. */
  public String runtimeName() {
    return runtimeName;
  }

  /** Such as {@code CUDA_ERROR_NO_BINARY_FOR_GPU}; empty where only the runtime has the error. */
  public Optional<String> driverName() {
    return switch (this) {
      case INVALID_CONFIGURATION, INVALID_SYMBOL, INSUFFICIENT_DRIVER, INVALID_DEVICE_FUNCTION ->
          Optional.empty();
      default -> Optional.of("CUDA_ERROR_" + name());
    };
  }

  /** As {@code cudaGetErrorString} gives it. */
  public String text() {
    return text;
  }

  /** Whether NVIDIA's headers say that every later call of the process fails with it too. */
  public boolean sticky() {
    return switch (number) {
      case 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911 -> true;
      default -> false;
    };
  }

  @Override
  public String toString() {
    return number + " " + runtimeName;
  }
}
