package io.kernelfit.core.load;

import io.kernelfit.core.gpu.Architecture;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaTarget;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Target;
import java.util.Set;
import java.util.stream.Collectors;

/** Which GPUs a target serves, by the CUDA programming guide's rules. */
public final class Reach {
  /** From this driver on, Jetson runs ordinary Arm server builds. */
  public static final CudaVersion TEGRA_UNIFIED = new CudaVersion(13, 2);

  private static final Set<ComputeCapability> TEGRA =
      Architecture.ALL.stream()
          .filter(architecture -> architecture.line() == Architecture.Line.TEGRA)
          .map(Architecture::capability)
          .collect(Collectors.toUnmodifiableSet());
  private static final ComputeCapability THOR = new ComputeCapability(11, 0);

  private Reach() {}

  public static boolean serves(CudaTarget target, ComputeCapability gpu, CudaVersion driver) {
    ComputeCapability built = chip(target.capability());
    if (target.form() == Target.Form.LTO) {
      return false;
    }
    if (built.equals(chip(gpu))) {
      return true;
    }
    return switch (target.scope()) {
      case ARCHITECTURE -> false;
      case FAMILY -> laterMinor(built, chip(gpu));
      case GENERAL ->
          target.form() == Target.Form.PORTABLE
              ? gpu.atLeast(target.capability())
              : laterMinor(built, chip(gpu))
                  && !TEGRA.contains(built)
                  && (!TEGRA.contains(gpu)
                      || (built.major() >= 7 && driver.atLeast(TEGRA_UNIFIED)));
    };
  }

  private static boolean laterMinor(ComputeCapability built, ComputeCapability gpu) {
    return gpu.major() == built.major() && gpu.minor() >= built.minor();
  }

  /** CUDA 13 renamed Thor from 10.1 to 11.0. */
  private static ComputeCapability chip(ComputeCapability capability) {
    return capability.sm() == 101 ? THOR : capability;
  }
}
