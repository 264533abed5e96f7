package io.kernelfit.placement.labels;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.GpuClass;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.placement.labels.NodeProfile.Gpu;
import io.kernelfit.placement.labels.NodeProfile.Validation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Reads the labels of NVIDIA's GPU feature discovery. They describe one GPU of a node, and no
 * kernel has proven them, so such a node is {@code pending} for good.
 */
public final class FeatureDiscovery {
  /** The value of {@link LabelKeys#SOURCE} on a node whose labels were derived. */
  public static final String SOURCE = "feature-discovery";

  private static final String NVIDIA = "nvidia.com/";

  private FeatureDiscovery() {}

  /** Our labels for a node with NVIDIA's, or none. */
  public static Map<String, String> derive(Map<String, String> labels) {
    Map<String, String> derived = new TreeMap<>();
    profile(labels)
        .ifPresent(profile -> {
          derived.putAll(NodeLabels.of(profile));
          derived.put(LabelKeys.SOURCE, SOURCE);
        });
    return derived;
  }

  private static Optional<NodeProfile> profile(Map<String, String> labels) {
    try {
      ComputeCapability capability = ComputeCapability.parse(version(labels, "gpu.compute"));
      // What it calls the runtime is the driver's CUDA version. Before 0.15 it had only the shorter
      // name.
      String runtime =
          labels.containsKey(NVIDIA + "cuda.runtime-version.major")
              ? "cuda.runtime-version"
              : "cuda.runtime";
      CudaVersion driver = CudaVersion.parse(version(labels, runtime));
      String product = labels.getOrDefault(NVIDIA + "gpu.product", "").replaceFirst("-SHARED$", "");
      Gpu gpu =
          new Gpu(
              GpuModel.shortName(product),
              capability,
              GpuModel.ofProduct(product).map(GpuModel::gpuClass).orElse(GpuClass.DATACENTER),
              memoryMib(labels));
      String cpu = labels.getOrDefault(LabelKeys.CPU, "amd64");
      return Optional.of(
          new NodeProfile(List.of(gpu), driver, true, cpu, Validation.PENDING, Set.of()));
    } catch (IllegalArgumentException absentOrUnreadable) {
      return Optional.empty();
    }
  }

  /** The least of the whole GPU's memory and that of each MIG profile. */
  private static long memoryMib(Map<String, String> labels) {
    return labels.entrySet().stream()
        .filter(label ->
            label.getKey().matches("nvidia\\.com/(gpu|mig-.+)\\.memory")
                && label.getValue().matches("[0-9]{1,9}"))
        .mapToLong(label -> Long.parseLong(label.getValue()))
        .min()
        .orElse(0);
  }

  private static String version(Map<String, String> labels, String name) {
    return labels.get(NVIDIA + name + ".major") + "." + labels.get(NVIDIA + name + ".minor");
  }
}
