package io.kernelfit.cli.print;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.api.node.NodeApi;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.placement.labels.LabelKeys;
import io.kernelfit.placement.labels.NodeLabels;
import io.kernelfit.placement.labels.NodeProfile;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** What {@code pool-labels} prints: YAML in each tool's own shape, or JSON. */
public record PoolReport(NodeProfile node) {
  private static final String TAINT = NodeApi.STARTUP_TAINT;
  private static final int KUEUE_LABELS = 8;
  private static final String TOLERATIONS =
      """
      # For the GPU vendor's DaemonSets, which must start before the taint goes. In NVIDIA's chart
      # add it to daemonsets.tolerations and node-feature-discovery.worker.tolerations.
      tolerations:
        - {key: %s, operator: Exists, effect: NoSchedule}
      """
          .formatted(TAINT);

  /** For a tool's name, or for none. */
  public String text(String tool) {
    return switch (tool) {
      case "" -> "labels:\n" + yaml(labels(), "", 2) + "startupTaints:\n" + taint(2) + TOLERATIONS;
      case "karpenter" -> karpenter();
      case "cluster-autoscaler" -> clusterAutoscaler();
      case "kueue" -> kueue();
      default ->
          throw new IllegalArgumentException(
              "--for takes karpenter, cluster-autoscaler or kueue, not " + SafeText.quoted(tool));
    };
  }

  public String json() {
    ObjectNode json = JsonOutput.document();
    labels().forEach(json.putObject("labels")::put);
    json.putArray("startupTaints").addObject().put("key", TAINT).put("effect", "NoSchedule");
    json.putArray("tolerations")
        .addObject()
        .put("key", TAINT)
        .put("operator", "Exists")
        .put("effect", "NoSchedule");
    return JsonOutput.print(json);
  }

  private String karpenter() {
    return "# Merge into the NodePool, and limit its instance types to those with this GPU.\nspec:\n  template:\n    metadata:\n      labels:\n"
        + yaml(NodeLabels.of(node), "", 8)
        + "    spec:\n      requirements:\n        - {key: %s, operator: In, values: [\"%s\"]}\n"
            .formatted(LabelKeys.CPU, node.cpu())
        + "      startupTaints:\n"
        + taint(8)
        + asComment(TOLERATIONS);
  }

  private String clusterAutoscaler() {
    String list =
        NodeLabels.of(node).entrySet().stream()
            .map(Object::toString)
            .collect(Collectors.joining(","));
    return "# Tags of an AWS Auto Scaling group. On other clouds, give the group the kubelet's labels and taint.\ntags:\n"
        + yaml(labels(), "k8s.io/cluster-autoscaler/node-template/label/", 2)
        + "kubeletFlags:\n  - --node-labels=%s\n  - --register-with-taints=%s:NoSchedule\n"
            .formatted(list, TAINT)
        + "clusterAutoscalerFlags:\n  - --startup-taint=%s\n".formatted(TAINT)
        + TOLERATIONS;
  }

  /**
   * Kueue turns a flavor's labels into a node selector, so those that the agent will correct are
   * left out.
   */
  private String kueue() {
    SortedMap<String, String> labels = labels();
    labels
        .keySet()
        .removeAll(
            Set.of(
                LabelKeys.VALIDATED, LabelKeys.MEMORY_MIB, LabelKeys.PRODUCT, LabelKeys.CUDA_ARCH));
    if (labels.size() > KUEUE_LABELS) {
      throw new IllegalArgumentException(
          "a ResourceFlavor takes "
              + KUEUE_LABELS
              + " labels, and these nodes need "
              + labels.size());
    }
    return "# Merge into the ResourceFlavor, and print it again when the nodes' driver changes.\nspec:\n  nodeLabels:\n"
        + yaml(labels, "", 4)
        + asComment(
            "# The startup taint, "
                + TAINT
                + ":NoSchedule, belongs on the node pool and not in nodeTaints.\n"
                + TOLERATIONS);
  }

  private SortedMap<String, String> labels() {
    SortedMap<String, String> labels = NodeLabels.of(node);
    labels.put(LabelKeys.CPU, node.cpu());
    return labels;
  }

  private static String yaml(Map<String, String> labels, String prefix, int indent) {
    return labels.entrySet().stream()
        .map(label -> prefix + label.getKey() + ": \"" + label.getValue() + "\"")
        .collect(Collectors.joining("\n"))
        .indent(indent);
  }

  private static String taint(int indent) {
    return ("- {key: " + TAINT + ", effect: NoSchedule}").indent(indent);
  }

  private static String asComment(String yaml) {
    return yaml.replaceAll("(?m)^(?=[^#])", "# ");
  }
}
