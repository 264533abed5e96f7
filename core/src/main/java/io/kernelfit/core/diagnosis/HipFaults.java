package io.kernelfit.core.diagnosis;

import static io.kernelfit.core.diagnosis.Diagnosis.Kind.BUILD;
import static io.kernelfit.core.diagnosis.Diagnosis.Kind.DRIVER;
import static io.kernelfit.core.diagnosis.Diagnosis.Kind.NODE;
import static io.kernelfit.core.diagnosis.Diagnosis.Kind.PROGRAM;
import static io.kernelfit.core.diagnosis.Diagnosis.Kind.PROGRAM_STICKY;
import static io.kernelfit.core.diagnosis.Diagnosis.Kind.WRONG_ARCHITECTURE;

import io.kernelfit.core.diagnosis.Diagnosis.Kind;
import io.kernelfit.core.gpu.CudaError;
import io.kernelfit.core.gpu.Vendor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What HIP's errors mean, where that or the cure differs from CUDA's. */
final class HipFaults {
  static final String CHECK_NODE =
      "check the node with amd-smi and its kernel log, and run the job on another";

  private static final String DEBUG =
      "kernels run asynchronously, so the trace may blame the wrong line: run it again with HIP_LAUNCH_BLOCKING=1"
          + " and AMD_SERIALIZE_KERNEL=3 (spec.debug.launchBlocking)";

  private HipFaults() {}

  static Fault of(CudaError error) {
    return switch (error) {
      case NO_BINARY_FOR_GPU, INVALID_DEVICE_FUNCTION, INVALID_IMAGE, INVALID_PTX ->
          fault(
              WRONG_ARCHITECTURE,
              error,
              "the program has no code for this GPU's processor in its XNACK and ECC modes, or for an integrated GPU that it also sees",
              Fault.REBUILD);
      case INSUFFICIENT_DRIVER ->
          fault(
              DRIVER,
              error,
              "the node's amdgpu driver is too old for the image's ROCm",
              "run it on a node with a newer driver, or build it with an older ROCm release");
      case NO_DEVICE, NOT_INITIALIZED ->
          fault(
              NODE,
              error,
              "the container sees no GPU",
              "check that it asks for amd.com/gpu, may open /dev/kfd, and that neither HIP_VISIBLE_DEVICES nor HSA_OVERRIDE_GFX_VERSION hides it; else "
                  + CHECK_NODE);
      case ECC_UNCORRECTABLE ->
          fault(NODE, error, "the GPU's memory has a hardware fault", CHECK_NODE);
      case NOT_FOUND, INVALID_SYMBOL ->
          fault(
              BUILD,
              error,
              "a kernel or variable that the program asks for is not in its module",
              "check the name, which C++ mangles without extern \"C\", and rebuild the module together with its caller");
      case INVALID_DEVICE ->
          fault(
              PROGRAM,
              error,
              "the program asks for more GPUs than the container has",
              "raise the amd.com/gpu limit, or start fewer ranks in each pod");
      default -> {
        Fault alike = Objects.requireNonNull(Fault.of(error, false));
        yield fault(
            alike.kind(),
            error,
            alike.cause().replace("CUDA", "HIP"),
            alike.kind() == PROGRAM_STICKY ? DEBUG : alike.fix());
      }
    };
  }

  static Fault fault(Kind kind, @Nullable CudaError error, String cause, String fix) {
    return new Fault(kind, error, cause, fix, Vendor.AMD);
  }
}
