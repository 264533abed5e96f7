package io.kernelfit.placement.survey;

import static java.util.stream.Collectors.joining;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.load.Reach;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The fewest cubin targets that give some devices machine code, as each build tool spells them. */
public record Coverage(List<ComputeCapability> targets) {

  /** A cubin serves later minors, so taking the lowest device that is not yet served is optimal. */
  public static Coverage of(Collection<Device> devices) {
    List<ComputeCapability> targets = new ArrayList<>();
    for (Device device :
        devices.stream().sorted(Comparator.comparing(Device::capability)).toList()) {
      if (targets.stream()
          .noneMatch(each ->
              Reach.serves(
                  new Target(Target.Form.CUBIN, each, Target.Scope.GENERAL),
                  device.capability(),
                  device.driver()))) {
        targets.add(device.capability());
      }
    }
    return new Coverage(List.copyOf(targets));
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
}
