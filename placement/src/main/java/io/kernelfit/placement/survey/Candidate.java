package io.kernelfit.placement.survey;

import static java.util.stream.Collectors.joining;

import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.gpu.Chip;
import io.kernelfit.placement.need.Ranks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One way to run a job: a variant, perhaps held to one architecture.
 *
 * @param kinds the kinds of node that it can go to
 * @param verdict the best of their verdicts, or Incompatible if there are none
 * @param room how many of its pods the nodes with that verdict have free GPUs for
 * @param anyRoom whether any of the nodes has
 */
public record Candidate(
    @Nullable String variant,
    @Nullable Chip architecture,
    List<Survey.Kind> kinds,
    Verdict verdict,
    long room,
    boolean anyRoom) {

  /** Native before JIT, then free capacity. A stable sort leaves ties in list order. */
  public static final Comparator<Candidate> BEST_FIRST =
      Comparator.comparingInt((Candidate each) -> Ranks.of(each.verdict))
          .thenComparingLong(each -> -each.room);

  /**
   * One candidate, or with {@code oneArchitecture} one for each architecture that has a node to
   * itself.
   */
  public static List<Candidate> of(
      @Nullable String variant,
      Survey survey,
      boolean oneArchitecture,
      ToLongFunction<FleetNode> room) {
    if (!oneArchitecture) {
      return List.of(of(variant, null, survey.fitting(), room));
    }
    Map<Chip, List<Survey.Kind>> byArchitecture = new TreeMap<>(Comparator.reverseOrder());
    for (Survey.Kind kind : survey.fitting()) {
      List<Chip> capabilities = kind.nodes().getFirst().profile().orElseThrow().chips();
      if (capabilities.size() == 1) {
        byArchitecture.computeIfAbsent(capabilities.getFirst(), _ -> new ArrayList<>()).add(kind);
      }
    }
    if (byArchitecture.isEmpty()) {
      return List.of(of(variant, null, List.of(), room));
    }
    return byArchitecture.entrySet().stream()
        .map(each -> of(variant, each.getKey(), each.getValue(), room))
        .toList();
  }

  private static Candidate of(
      @Nullable String variant,
      @Nullable Chip architecture,
      List<Survey.Kind> kinds,
      ToLongFunction<FleetNode> room) {
    Verdict best =
        kinds.stream()
            .map(Survey.Kind::verdict)
            .min(Comparator.comparingInt(Ranks::of))
            .orElse(Verdict.INCOMPATIBLE);
    long free =
        kinds.stream()
            .filter(kind -> kind.verdict() == best)
            .flatMap(kind -> kind.nodes().stream())
            .mapToLong(room)
            .sum();
    boolean any =
        free > 0
            || kinds.stream()
                .flatMap(kind -> kind.nodes().stream())
                .anyMatch(node -> room.applyAsLong(node) > 0);
    return new Candidate(variant, architecture, kinds, best, free, any);
  }

  /** Such as {@code hopper}, {@code hopper on 9.0} or {@code gfx942}. */
  public String name() {
    return Stream.of(Optional.ofNullable(variant), Optional.ofNullable(architecture))
        .flatMap(Optional::stream)
        .map(Object::toString)
        .collect(joining(" on "));
  }

  @Override
  public String toString() {
    if (kinds.isEmpty()) {
      return name() + " fits no node";
    }
    String where =
        kinds.stream()
            .filter(kind -> kind.verdict() == verdict)
            .map(Survey.Kind::name)
            .distinct()
            .collect(joining(", "));
    return name()
        + " is "
        + verdict
        + " on "
        + where
        + ", with room for "
        + room
        + (room == 1 ? " pod" : " pods");
  }
}
