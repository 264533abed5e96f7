package io.kernelfit.placement.survey;

import io.kernelfit.core.fit.Verdict;
import io.kernelfit.placement.labels.NodeProfile;
import io.kernelfit.placement.need.Placement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * How a pod fits a cluster's GPU nodes.
 *
 * @param kinds lowest architecture first
 */
public record Survey(List<Kind> kinds) {

  /**
   * Nodes that have the same GPUs and get the same answer.
   *
   * @param assessment what the pod's GPU needs say
   * @param ownRefusal why the pod's own constraints rule these nodes out, although its GPU needs do
   *     not
   */
  public record Kind(
      String name, List<FleetNode> nodes, Assessment assessment, Optional<String> ownRefusal) {

    public boolean fits() {
      return assessment.admitted() && ownRefusal.isEmpty();
    }

    public Verdict verdict() {
      return assessment.verdict();
    }

    public String message() {
      return ownRefusal.map(refusal -> "would run, but " + refusal).orElse(assessment.message());
    }

    @Override
    public String toString() {
      return name + ", " + nodes.size() + (nodes.size() == 1 ? " node: " : " nodes: ") + message();
    }
  }

  private record Key(String name, Assessment assessment, Optional<String> ownRefusal) {}

  public static Survey of(Placement placement, OwnConstraints own, Collection<FleetNode> nodes) {
    Map<NodeProfile, Assessment> assessments = new HashMap<>();
    Map<NodeProfile, String> names = KindNames.of(nodes);
    Map<Key, List<FleetNode>> groups = new HashMap<>();
    for (FleetNode node : nodes) {
      if (node.hasGpus()) {
        Assessment assessment =
            node.profile()
                .map(profile ->
                    assessments.computeIfAbsent(profile, each -> Assessment.of(placement, each)))
                .orElse(Assessment.UNLABELLED);
        Optional<String> refusal = assessment.admitted() ? own.refusal(node) : Optional.empty();
        String name = node.profile().map(names::get).orElse("unlabelled");
        groups
            .computeIfAbsent(new Key(name, assessment, refusal), key -> new ArrayList<>())
            .add(node);
      }
    }
    return new Survey(
        groups.entrySet().stream()
            .map(group ->
                new Kind(
                    group.getKey().name(),
                    group.getValue(),
                    group.getKey().assessment(),
                    group.getKey().ownRefusal()))
            .sorted(
                Comparator.comparingInt(Survey::lowestSm)
                    .thenComparing(Kind::name)
                    .thenComparing(Kind::message))
            .toList());
  }

  /** The kinds that the pod can go to. */
  public List<Kind> fitting() {
    return kinds.stream().filter(Kind::fits).toList();
  }

  public int fittingNodes() {
    return fitting().stream().mapToInt(kind -> kind.nodes().size()).sum();
  }

  /** Whether some node would run the pod but for the pod's own constraints. */
  public boolean blockedByOwnConstraints() {
    return fitting().isEmpty() && kinds.stream().anyMatch(kind -> kind.assessment().admitted());
  }

  /** Where the pod fits, or else why not for each kind of node, the nearest misses first. */
  public String summary() {
    if (kinds.isEmpty()) {
      return "The cluster has no GPU nodes.";
    }
    if (fitting().isEmpty()) {
      return kinds.stream()
          .sorted(Comparator.comparing(kind -> !kind.assessment().admitted()))
          .map(Kind::toString)
          .collect(Collectors.joining(". ", "No node fits. ", "."));
    }
    int all = kinds.stream().mapToInt(kind -> kind.nodes().size()).sum();
    return fitting().stream()
        .map(kind -> kind.name() + " (" + kind.verdict() + ")")
        .distinct()
        .collect(Collectors.joining(", ", fittingNodes() + " of " + all + " GPU nodes fit: ", "."));
  }

  private static int lowestSm(Kind kind) {
    return kind.nodes()
        .getFirst()
        .profile()
        .map(profile -> profile.capabilities().getFirst().sm())
        .orElse(Integer.MAX_VALUE);
  }
}
