package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.Replacement.Cause;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.placement.survey.Candidate;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** When a job that cannot be scheduled should change to another build. No I/O. */
final class Moves {
  private static final int MAX_MOVES = 10;

  private Moves() {}

  /** Since when no pod of a Job has run, and all that wait have been unschedulable. */
  static Optional<Instant> stuckSince(List<Pod> pods) {
    List<Optional<Instant>> waiting =
        pods.stream()
            .filter(pod -> !GpuPods.hasEnded(pod))
            .map(GpuPods::unschedulableSince)
            .toList();
    return waiting.stream().allMatch(Optional::isPresent)
        ? waiting.stream().flatMap(Optional::stream).max(Comparator.naturalOrder())
        : Optional.empty();
  }

  static boolean allowed(Pass pass) {
    boolean oneArchitecture = Boolean.TRUE.equals(pass.options().sameArchitecture);
    boolean begun = requireNonNullElse(pass.status().succeeded, 0) > 0;
    return (oneArchitecture ? !begun : pass.spec().variants.size() > 1)
        && count(pass, Cause.Unschedulable) < MAX_MOVES;
  }

  /**
   * The other candidates that have free GPUs, best first. If the current one has too, something
   * else keeps its pods waiting, and only builds that were never tried are worth a move.
   */
  static List<Candidate> alternatives(Pass pass, Attempt current, List<Candidate> ranked) {
    boolean hasRoom =
        ranked.stream().anyMatch(candidate -> isOf(current, candidate) && candidate.anyRoom());
    List<Attempt> ruledOut = hasRoom ? pass.status().attempts : List.of(current);
    return ranked.stream()
        .filter(candidate ->
            candidate.anyRoom() && ruledOut.stream().noneMatch(attempt -> isOf(attempt, candidate)))
        .toList();
  }

  static boolean isOf(Attempt attempt, Candidate candidate) {
    return Objects.equals(attempt.variant, candidate.variant())
        && (attempt.architecture == null
            || attempt.architecture.equals(String.valueOf(candidate.architecture())));
  }

  static long count(Pass pass, Cause cause) {
    return pass.status().attempts.stream()
        .filter(attempt -> attempt.replacement != null && attempt.replacement.cause == cause)
        .count();
  }
}
