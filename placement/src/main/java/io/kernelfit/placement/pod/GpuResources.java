package io.kernelfit.placement.pod;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceClaim;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.kernelfit.core.gpu.Vendor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The GPUs that containers ask for. */
public final class GpuResources {
  /** The names of the device plugins' resources. The chart's webhook condition agrees with it. */
  private static final Pattern NAME =
      Pattern.compile("nvidia\\.com/(gpu|mig-[^/]+?)(\\.shared)?|amd\\.com/gpu");

  private GpuResources() {}

  public static boolean isGpu(String resource) {
    return NAME.matcher(resource).matches();
  }

  /** Whose GPUs some resources are. Claims, for which there are none, are NVIDIA's. */
  public static Vendor vendor(Set<String> resources) {
    return resources.equals(Set.of(Vendor.AMD.resource())) ? Vendor.AMD : Vendor.NVIDIA;
  }

  /** Puts these GPU resources in place of those that a container has. */
  static void replace(Container container, Map<String, Integer> gpus) {
    ResourceRequirements resources =
        Objects.requireNonNullElseGet(container.getResources(), ResourceRequirements::new);
    resources.getRequests().keySet().removeIf(GpuResources::isGpu);
    resources.getLimits().keySet().removeIf(GpuResources::isGpu);
    gpus.forEach((name, count) -> resources.getLimits().put(name, new Quantity(count.toString())));
    container.setResources(resources);
  }

  /** Init containers and sidecars, then the others. */
  public static List<Container> containers(PodSpec pod) {
    return Stream.concat(pod.getInitContainers().stream(), pod.getContainers().stream()).toList();
  }

  /** Whether the pod asks for a GPU resource, or has a claim that may be for a GPU. */
  public static boolean mayUseGpu(PodSpec pod) {
    return !pod.getResourceClaims().isEmpty()
        || containers(pod).stream().anyMatch(each -> !of(each).isEmpty());
  }

  /** The GPU resources that a container asks for, without those that it asks for none of. */
  public static Map<String, Long> of(Container container) {
    ResourceRequirements resources = container.getResources();
    Map<String, Long> gpus = new HashMap<>();
    if (resources != null) {
      gpus.putAll(counts(resources.getRequests()));
      gpus.putAll(counts(resources.getLimits()));
    }
    return gpus;
  }

  /**
   * What the scheduler reserves for a pod: init containers run in turn, beside earlier sidecars.
   */
  public static Map<String, Long> of(PodSpec pod) {
    Map<String, Long> running = new HashMap<>();
    Map<String, Long> peak = new HashMap<>();
    for (Container init : pod.getInitContainers()) {
      if ("Always".equals(init.getRestartPolicy())) {
        of(init).forEach((name, count) -> running.merge(name, count, Long::sum));
      } else {
        of(init)
            .forEach((name, count) ->
                peak.merge(name, count + running.getOrDefault(name, 0L), Math::max));
      }
    }
    pod.getContainers()
        .forEach(each -> of(each).forEach((name, count) -> running.merge(name, count, Long::sum)));
    running.forEach((name, count) -> peak.merge(name, count, Math::max));
    return peak;
  }

  /** The GPU entries of a resource list. What is not a number is for the API server to refuse. */
  public static Map<String, Long> counts(Map<String, Quantity> resources) {
    Map<String, Long> counts = new HashMap<>();
    resources.forEach((name, quantity) -> {
      long count = isGpu(name) && quantity != null ? count(quantity) : 0;
      if (count > 0) {
        counts.put(name, count);
      }
    });
    return counts;
  }

  /** The names of the pod's claims that a container uses. */
  public static List<String> claims(Container container) {
    ResourceRequirements resources = container.getResources();
    return resources == null
        ? List.of()
        : resources.getClaims().stream().map(ResourceClaim::getName).toList();
  }

  private static long count(Quantity quantity) {
    try {
      return (long) Math.ceil(quantity.getNumericalAmount().doubleValue());
    } catch (IllegalArgumentException | ArithmeticException notANumber) {
      return 1;
    }
  }
}
