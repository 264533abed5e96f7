package io.kernelfit.placement.affinity;

import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.NodeAffinity;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Adds to a pod's node affinity in the only ways that the API server allows on a gated pod. */
public final class NodeAffinities {
  private NodeAffinities() {}

  /**
   * Appends expressions to each of the pod's required terms. An empty term matches nothing, and
   * stays so.
   */
  public static void require(PodSpec pod, List<NodeSelectorRequirement> expressions) {
    if (expressions.isEmpty()) {
      return;
    }
    List<NodeSelectorTerm> terms = requiredTerms(pod);
    if (terms.isEmpty()) {
      of(pod)
          .setRequiredDuringSchedulingIgnoredDuringExecution(
              new NodeSelector(new ArrayList<>(List.of(term(expressions)))));
      return;
    }
    for (NodeSelectorTerm term : terms) {
      if (!term.getMatchExpressions().isEmpty() || !term.getMatchFields().isEmpty()) {
        List<NodeSelectorRequirement> all = new ArrayList<>(term.getMatchExpressions());
        expressions.stream()
            .filter(each -> !term.getMatchExpressions().contains(each))
            .forEach(all::add);
        term.setMatchExpressions(all);
      }
    }
  }

  public static void prefer(PodSpec pod, int weight, NodeSelectorTerm term) {
    NodeAffinity affinity = of(pod);
    List<PreferredSchedulingTerm> all =
        new ArrayList<>(affinity.getPreferredDuringSchedulingIgnoredDuringExecution());
    PreferredSchedulingTerm preferred = new PreferredSchedulingTerm(term, weight);
    if (!all.contains(preferred)) {
      all.add(preferred);
    }
    affinity.setPreferredDuringSchedulingIgnoredDuringExecution(all);
  }

  public static NodeSelectorTerm term(List<NodeSelectorRequirement> expressions) {
    return new NodeSelectorTerm(new ArrayList<>(expressions), new ArrayList<>());
  }

  public static List<NodeSelectorTerm> requiredTerms(PodSpec pod) {
    return Optional.ofNullable(pod.getAffinity())
        .map(Affinity::getNodeAffinity)
        .map(NodeAffinity::getRequiredDuringSchedulingIgnoredDuringExecution)
        .map(NodeSelector::getNodeSelectorTerms)
        .orElse(List.of());
  }

  private static NodeAffinity of(PodSpec pod) {
    if (pod.getAffinity() == null) {
      pod.setAffinity(new Affinity());
    }
    if (pod.getAffinity().getNodeAffinity() == null) {
      pod.getAffinity().setNodeAffinity(new NodeAffinity());
    }
    return pod.getAffinity().getNodeAffinity();
  }
}
