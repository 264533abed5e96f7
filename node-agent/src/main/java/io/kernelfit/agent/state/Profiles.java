package io.kernelfit.agent.state;

import io.kernelfit.agent.checks.Check;
import io.kernelfit.agent.checks.Check.Decides;
import io.kernelfit.agent.detect.Gpu;
import io.kernelfit.api.node.Driver;
import io.kernelfit.api.node.GpuInfo;
import io.kernelfit.api.node.GpuStatus;
import io.kernelfit.api.node.Validation;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.Gfx;
import io.kernelfit.core.gpu.GpuClass;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.HipDevice;
import io.kernelfit.placement.labels.NodeProfile;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * From a node's state to the profile that its labels express. A GPU that has not been tried yet is
 * taken to do what its architecture can, so that a pending node still gets work.
 */
public final class Profiles {
  private Profiles() {}

  /** Empty if no GPU has ever been seen. */
  public static Optional<NodeProfile> of(
      NodeState state, String cpu, NodeProfile.Validation validation) {
    Driver driver = state.driver();
    List<GpuStatus> gpus = state.counted();
    if (driver == null || gpus.isEmpty()) {
      return Optional.empty();
    }
    boolean jit =
        checks(Decides.JIT).stream()
            .allMatch(check -> gpus.stream().allMatch(gpu -> offers(gpu, check)));
    Set<String> features =
        checks(Decides.FEATURE).stream()
            .filter(check -> gpus.stream().allMatch(gpu -> offers(gpu, check)))
            .map(Check::toString)
            .collect(Collectors.toSet());
    return Optional.of(
        new NodeProfile(
            gpus.stream().map(gpu -> profile(gpu.device(), driver, jit)).toList(),
            cpu,
            validation,
            features));
  }

  private static List<Check> checks(Decides decides) {
    return Arrays.stream(Check.values()).filter(check -> check.decides() == decides).toList();
  }

  private static boolean offers(GpuStatus gpu, Check check) {
    Validation last = gpu.validation();
    return Gpu.chip(gpu.device()) instanceof ComputeCapability capability
        && Check.of(capability).contains(check)
        && (last == null
            || last.checks().stream()
                .noneMatch(result -> result.name().equals(check.toString()) && result.failed()));
  }

  private static NodeProfile.Gpu profile(GpuInfo gpu, Driver driver, boolean jit) {
    Device device =
        switch (Gpu.chip(gpu)) {
          case ComputeCapability capability ->
              new CudaDevice(
                  capability,
                  CudaVersion.parse(driver.cuda()),
                  GpuClass.valueOf(gpu.gpuClass().toUpperCase(Locale.ROOT)),
                  jit);
          case Gfx _ -> HipDevice.parse(gpu.capability());
        };
    return new NodeProfile.Gpu(GpuModel.shortName(gpu.name()), device, gpu.memoryMiB());
  }
}
