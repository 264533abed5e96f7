package io.kernelfit.agent.detect;

import io.kernelfit.agent.child.Parent;
import io.kernelfit.agent.driver.GpuException;
import io.kernelfit.agent.driver.Nvml;
import io.kernelfit.agent.driver.NvmlDevice;
import io.kernelfit.agent.driver.NvmlEvents;
import java.util.Optional;

/** The child process that waits for XIDs. It holds the driver open, so it must be easy to end. */
public final class XidMain {
  private XidMain() {}

  public static void main(String[] args) {
    Parent.serve(() -> {
      try {
        Optional<Nvml> nvml = Nvml.open();
        if (nvml.isPresent()) {
          watch(nvml.get());
        }
        Parent.send("unsupported");
      } catch (GpuException e) {
        Parent.send("error", e.fault().message());
      }
    });
  }

  /** Returns only if no GPU reports events. */
  private static void watch(Nvml nvml) {
    NvmlEvents events = new NvmlEvents(nvml);
    int watched = 0;
    for (int index = nvml.deviceCount() - 1; index >= 0; index--) {
      Optional<NvmlDevice> device = nvml.device(index);
      if (device.isPresent() && events.register(device.get())) {
        watched++;
      }
    }
    if (watched == 0) {
      return;
    }
    System.gc();
    Parent.send("watching", watched);
    while (true) {
      Optional<NvmlEvents.Event> event = events.next();
      if (event.isPresent()) {
        Parent.send("xid", event.get().uuid(), event.get().xid());
      }
    }
  }
}
