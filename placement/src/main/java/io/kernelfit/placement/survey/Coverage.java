package io.kernelfit.placement.survey;

import static java.util.stream.Collectors.joining;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.CudaTarget;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.Gfx;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.load.Reach;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The fewest targets that give some devices machine code, as each build tool spells them. */
public record Coverage(List<ComputeCapability> targets, List<Gfx> processors) {

  /** A cubin serves later minors, so taking the lowest device that is not yet served is optimal. */
  public static Coverage of(Collection<Device> devices) {
    List<ComputeCapability> targets = new ArrayList<>();
    for (CudaDevice device :
        devices.stream()
            .filter(CudaDevice.class::isInstance)
            .map(CudaDevice.class::cast)
            .sorted(Comparator.comparing(CudaDevice::capability))
            .toList()) {
      if (targets.stream()
          .noneMatch(each ->
              Reach.serves(
                  new CudaTarget(Target.Form.MACHINE, each, CudaTarget.Scope.GENERAL),
                  device.capability(),
                  device.driver()))) {
        targets.add(device.capability());
      }
    }
    return new Coverage(
        List.copyOf(targets),
        devices.stream()
            .map(Device::chip)
            .filter(Gfx.class::isInstance)
            .map(Gfx.class::cast)
            .distinct()
            .sorted()
            .toList());
  }

  public String nvcc() {
    return targets.stream()
        .map(each -> "-gencode arch=compute_" + each.sm() + ",code=sm_" + each.sm())
        .collect(joining(" "));
  }

  public String cmake() {
    return targets.stream().map(each -> each.sm() + "-real").collect(joining(";"));
  }

  public String pytorch() {
    return targets.stream().map(ComputeCapability::toString).collect(joining(";"));
  }

  public String hipcc() {
    return processors.stream().map(each -> "--offload-arch=" + each).collect(joining(" "));
  }

  /** For GPU_TARGETS, CMAKE_HIP_ARCHITECTURES and PYTORCH_ROCM_ARCH alike. */
  public String rocm() {
    return processors.stream().map(Gfx::toString).collect(joining(";"));
  }
}
