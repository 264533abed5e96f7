package io.kernelfit.placement.affinity;

import io.kernelfit.core.gpu.Device;

/** Whether a workload may be given a device, on a host with some CPU architecture. */
@FunctionalInterface
public interface DeviceFilter {
  boolean admits(Device device, String cpu);
}
