package io.kernelfit.e2e.gpu;

import io.kernelfit.e2e.cluster.Command;
import java.io.IOException;

/** The sysfs of a machine with simulated AMD GPUs, in the format of the kernel's kfd_topology.c. */
public final class StandInKfd {
  private static final String NODES = "sys/class/kfd/kfd/topology/nodes/";

  private final StandInMachine machine;
  private int count;

  /** Node 0 is the CPU. */
  public StandInKfd(StandInMachine machine) throws IOException {
    this.machine = machine;
    machine.write(
        NODES + "0/properties", "cpu_cores_count 64\nsimd_count 0\ngfx_target_version 0\n");
    machine.write(NODES + "0/gpu_id", "0\n");
    machine.write("sys/module/amdgpu/version", "6.12.12\n");
  }

  /**
   * Adds a GPU. The first is at 0000:01:00.0, and an empty name is a card that does not tell its
   * own.
   */
  public StandInKfd add(int targetVersion, String name, long memoryMib) throws IOException {
    String node = NODES + ++count;
    machine.write(node + "/gpu_id", 1000 + count + "\n");
    machine.write(
        node + "/properties",
        """
        cpu_cores_count 0
        simd_count 192
        gfx_target_version %d
        location_id %d
        domain 0
        drm_render_minor %d
        capability 746037888
        unique_id 17446744073709551615
        """
            .formatted(targetVersion, count << 8, 127 + count));
    machine.write(
        node + "/mem_banks/0/properties", "heap_type 1\nsize_in_bytes " + (memoryMib << 20) + "\n");
    if (!name.isEmpty()) {
      machine.write("sys/class/drm/renderD" + (127 + count) + "/device/product_name", name + "\n");
    }
    return this;
  }

  /** Lets a process hold memory on the first GPU. */
  public void occupy() throws IOException {
    machine.write("sys/class/kfd/kfd/proc/4711/vram_1001", "1048576\n");
  }

  /** The agent with a HIP runtime, described as src/main/native/hip.cc says. */
  public Command withHip(Command agent, String description) {
    return agent
        .withEnv("LD_LIBRARY_PATH", StandInMachine.LIBRARIES.resolve("hip").toString())
        .withEnv("SIMULATED_HIP", description);
  }
}
