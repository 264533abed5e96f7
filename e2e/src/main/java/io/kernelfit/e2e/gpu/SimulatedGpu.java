package io.kernelfit.e2e.gpu;

import io.kernelfit.core.gpu.Vendor;
import java.util.Collections;
import java.util.List;

/**
 * A GPU that does not exist.
 *
 * @param name as NVML would give it, such as {@code NVIDIA L4}; it decides the product and class
 * @param architecture a compute capability, or AMD's target ID
 */
public record SimulatedGpu(String name, String architecture, long memoryMib) {
  public static final SimulatedGpu V100 = of("Tesla V100-SXM2-16GB", "7.0", 16384);
  public static final SimulatedGpu T4 = of("Tesla T4", "7.5", 15360);
  public static final SimulatedGpu A100 = of("NVIDIA A100-SXM4-80GB", "8.0", 81920);
  public static final SimulatedGpu A10G = of("NVIDIA A10G", "8.6", 23028);
  public static final SimulatedGpu L4 = of("NVIDIA L4", "8.9", 23034);
  public static final SimulatedGpu H100 = of("NVIDIA H100 80GB HBM3", "9.0", 81559);
  public static final SimulatedGpu B200 = of("NVIDIA B200", "10.0", 183359);
  public static final SimulatedGpu RTX5090 = of("NVIDIA GeForce RTX 5090", "12.0", 32607);

  public static final SimulatedGpu MI300X =
      of("AMD Instinct MI300X", "gfx942:sramecc+:xnack-", 196592);
  public static final SimulatedGpu RX7900 = of("AMD Radeon RX 7900 XTX", "gfx1100", 24560);

  public static SimulatedGpu of(String name, String architecture, long memoryMib) {
    return new SimulatedGpu(name, architecture, memoryMib);
  }

  public Vendor vendor() {
    return architecture.startsWith("gfx") ? Vendor.AMD : Vendor.NVIDIA;
  }

  public List<SimulatedGpu> times(int count) {
    return Collections.nCopies(count, this);
  }
}
