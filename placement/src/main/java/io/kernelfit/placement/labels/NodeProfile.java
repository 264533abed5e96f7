package io.kernelfit.placement.labels;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.GpuClass;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * What the labels say about a node with at least one GPU.
 *
 * @param driver the newest CUDA version that the driver supports
 * @param jit false once the driver's PTX compiler is known not to work
 * @param cpu the CPU architecture, as in {@code kubernetes.io/arch}
 * @param features the formats that every GPU has proven, such as {@code fp8}
 */
public record NodeProfile(
    List<Gpu> gpus,
    CudaVersion driver,
    boolean jit,
    String cpu,
    Validation validation,
    Set<String> features) {

  /**
   * One GPU or MIG slice.
   *
   * @param product its short name, such as {@code a100}, or empty
   * @param memoryMib 0 where it is not known
   */
  public record Gpu(
      String product, ComputeCapability capability, GpuClass gpuClass, long memoryMib) {}

  /** The value of the {@code validated} label. */
  public enum Validation {
    TRUE,
    FALSE,
    PENDING;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public NodeProfile {
    if (gpus.isEmpty()) {
      throw new IllegalArgumentException("a node without GPUs has no profile");
    }
    gpus = List.copyOf(gpus);
    features = Set.copyOf(features);
  }

  /** The distinct devices that a pod on this node may be given. */
  public List<Device> devices() {
    return gpus.stream()
        .map(gpu -> new Device(gpu.capability(), driver, gpu.gpuClass(), jit))
        .distinct()
        .toList();
  }

  /** The distinct architectures, lowest first. */
  public List<ComputeCapability> capabilities() {
    return gpus.stream().map(Gpu::capability).distinct().sorted().toList();
  }

  /** The smallest GPU's memory. */
  public long memoryMib() {
    return gpus.stream().mapToLong(Gpu::memoryMib).min().orElseThrow();
  }
}
