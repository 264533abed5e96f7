package io.kernelfit.core.fit;

import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.host.Compat;
import io.kernelfit.core.host.CondaFloor;
import io.kernelfit.core.host.Requirement;
import io.kernelfit.core.load.JitSwitches;
import io.kernelfit.core.load.Loader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What bears on a verdict besides the code. */
record Demands(
    List<Requirement> requirements,
    @Nullable Compat compat,
    @Nullable CondaFloor conda,
    JitSwitches switches) {

  @Nullable Requirement unmet(Device device) {
    for (Requirement requirement : requirements) {
      if (!requirement.isMetBy(device)) {
        return requirement;
      }
    }
    return null;
  }

  Compat.Effect compatOn(Device device) {
    return compat == null ? Compat.Effect.NONE : compat.on(device);
  }

  boolean isBelowConda(Device device) {
    return conda != null && !device.capability().atLeast(conda.lowest());
  }

  /** Whether the workload gets as far as loading its code. */
  boolean admit(Device device) {
    return unmet(device) == null && compatOn(device).error() == null && !isBelowConda(device);
  }

  /** The driver that the process talks to. */
  Loader loader(Device host) {
    return new Loader(
        compat != null && compat.on(host) == Compat.Effect.RAISES_DRIVER
            ? new Device(host.capability(), compat.cuda(), host.gpuClass(), host.jit())
            : host,
        switches);
  }
}
