package io.kernelfit.agent.daemon;

import io.fabric8.kubernetes.api.model.Node;
import io.kernelfit.api.node.NodeApi;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The signs on a Node that its driver or MIG layout is about to change. */
final class Maintenance {
  private record Sign(String label, Predicate<String> means) {}

  /** The GPU Operator's labels. Which of them it sets depends on its version and settings. */
  private static final List<Sign> SIGNS =
      List.of(
          new Sign("nvidia.com/gpu.deploy.client", value -> !value.equals("true")),
          new Sign("nvidia.com/gpu.deploy.device-plugin", value -> value.contains("paused-for-")),
          new Sign("nvidia.com/mig.config.state", List.of("pending", "rebooting")::contains),
          new Sign(
              "nvidia.com/gpu-driver-upgrade-state",
              List.of(
                      "pod-deletion-required",
                      "drain-required",
                      "pod-restart-required",
                      "validation-required")
                  ::contains));

  private Maintenance() {}

  static Optional<String> announcedOn(Node node) {
    if ("true"
        .equalsIgnoreCase(
            node.getMetadata().getAnnotations().getOrDefault(NodeApi.MAINTENANCE, "").strip())) {
      return Optional.of("the Node has the annotation " + NodeApi.MAINTENANCE + "=true");
    }
    Map<String, String> labels = node.getMetadata().getLabels();
    return SIGNS.stream()
        .filter(sign -> labels.containsKey(sign.label) && sign.means.test(labels.get(sign.label)))
        .findFirst()
        .map(sign -> "the Node has the label " + sign.label + "=" + labels.get(sign.label));
  }
}
