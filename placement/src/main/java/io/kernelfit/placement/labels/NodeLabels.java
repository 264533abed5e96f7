package io.kernelfit.placement.labels;

import static java.util.stream.Collectors.joining;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.placement.labels.NodeProfile.Gpu;
import io.kernelfit.placement.labels.NodeProfile.Validation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node's profile as labels, and back. */
public final class NodeLabels {
  private static final Pattern OURS =
      Pattern.compile(
          Stream.of(NodeLabel.values())
              .map(NodeLabel::pattern)
              .collect(joining("|", Pattern.quote(LabelKeys.PREFIX) + "(", ")")));
  private static final Pattern ARCHITECTURE =
      Pattern.compile(Pattern.quote(LabelKeys.PREFIX) + "sm-([1-9][0-9]{1,2})");
  private static final int MAX_VALUE = 63;

  private NodeLabels() {}

  /** Whether a key belongs to this format, so that it is stale unless {@link #of} gives it. */
  public static boolean isOurs(String key) {
    return OURS.matcher(key).matches();
  }

  /** The labels of a node. One with no usable GPU has no profile, and none of these labels. */
  public static SortedMap<String, String> of(NodeProfile node) {
    SortedMap<String, String> labels = new TreeMap<>();
    List<ComputeCapability> capabilities = node.capabilities();
    labels.put(LabelKeys.CUDA_ARCH, capabilities.getFirst().toString());
    labels.put(LabelKeys.SM, String.valueOf(capabilities.getFirst().sm()));
    labels.put(LabelKeys.SM_MAX, String.valueOf(capabilities.getLast().sm()));
    labels.put(LabelKeys.CUDA_DRIVER, String.valueOf(node.driver().number()));
    labels.put(LabelKeys.VALIDATED, node.validation().toString());
    if (node.memoryMib() > 0) {
      labels.put(LabelKeys.MEMORY_MIB, String.valueOf(node.memoryMib()));
    }
    String product = product(node);
    if (!product.isEmpty()) {
      labels.put(LabelKeys.PRODUCT, product);
    }
    if (capabilities.size() > 1) {
      labels.put(LabelKeys.MIXED, LabelValues.mixed(capabilities));
    }
    node.features().forEach(feature -> labels.put(LabelKeys.feature(feature), "true"));
    addDevices(node, labels);
    return labels;
  }

  private static void addDevices(NodeProfile node, Map<String, String> labels) {
    String host = LabelValues.host(node.driver(), node.cpu());
    boolean listed = true;
    // Where one architecture comes in two classes, the lesser one names the value.
    for (Device device :
        node.devices().stream().sorted(Comparator.comparing(Device::gpuClass)).toList()) {
      String value = LabelValues.gpu(node.driver(), node.cpu(), device.gpuClass());
      labels.putIfAbsent(LabelKeys.architecture(device.capability()), value);
      if (!node.jit()) {
        labels.putIfAbsent(LabelKeys.architectureWithoutJit(device.capability()), value);
      }
      labels.put(LabelKeys.gpuClass(device.gpuClass()), host);
      Optional<String> outside = LabelValues.outsideTables(device, node.cpu());
      outside.ifPresent(key -> labels.put(key, host));
      listed &= outside.isEmpty();
    }
    if (!node.jit()) {
      labels.put(
          LabelKeys.NO_JIT,
          listed ? String.valueOf(node.capabilities().getLast().sm()) : LabelKeys.UNLISTED);
    }
  }

  private static String product(NodeProfile node) {
    String joined =
        node.gpus().stream()
            .sorted(Comparator.comparing(Gpu::capability).thenComparing(Gpu::product))
            .map(gpu ->
                gpu.product()
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^a-z0-9]+", "-")
                    .replaceAll("^-|-$", ""))
            .filter(name -> !name.isEmpty())
            .distinct()
            .collect(Collectors.joining("_"));
    return joined.substring(0, Math.min(joined.length(), MAX_VALUE)).replaceAll("[-_]+$", "");
  }

  /**
   * The profile that labels describe: one GPU for each architecture, each with the node's product
   * and least memory. Empty for a node that has no such labels, or unreadable ones.
   */
  public static Optional<NodeProfile> read(Map<String, String> labels) {
    try {
      long memory = Long.parseLong(labels.getOrDefault(LabelKeys.MEMORY_MIB, "0"));
      String product = labels.getOrDefault(LabelKeys.PRODUCT, "");
      List<Gpu> gpus = new ArrayList<>();
      Set<String> features = new HashSet<>();
      labels.forEach((key, value) -> {
        Matcher architecture = ARCHITECTURE.matcher(key);
        if (architecture.matches()) {
          ComputeCapability capability =
              ComputeCapability.ofSm(Integer.parseInt(architecture.group(1)));
          gpus.add(new Gpu(product, capability, LabelValues.gpuClass(value), memory));
        } else if (key.startsWith(LabelKeys.feature("")) && value.equals("true")) {
          features.add(key.substring(LabelKeys.feature("").length()));
        }
      });
      if (gpus.isEmpty()) {
        return Optional.empty();
      }
      gpus.sort(Comparator.comparing(Gpu::capability));
      CudaVersion driver =
          CudaVersion.ofNumber(Integer.parseInt(labels.getOrDefault(LabelKeys.CUDA_DRIVER, "")));
      Validation validation =
          switch (labels.getOrDefault(LabelKeys.VALIDATED, "")) {
            case "true" -> Validation.TRUE;
            case "false" -> Validation.FALSE;
            default -> Validation.PENDING;
          };
      boolean jit = !labels.containsKey(LabelKeys.NO_JIT);
      return Optional.of(
          new NodeProfile(
              gpus,
              driver,
              jit,
              labels.getOrDefault(LabelKeys.CPU, "amd64"),
              validation,
              features));
    } catch (IllegalArgumentException unreadable) {
      return Optional.empty();
    }
  }
}
