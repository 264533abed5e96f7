package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.Debug.LaunchBlocking;
import io.kernelfit.api.job.GpuJobSpec;
import io.kernelfit.api.job.Replacement;
import io.kernelfit.api.job.Replacement.Cause;
import io.kernelfit.core.diagnosis.Diagnosis;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.operator.failures.Finding;
import io.kernelfit.operator.images.Exclusions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Whether what was diagnosed should end an attempt. No I/O. */
final class Recovery {
  private static final int DEFAULT_BACKOFF_LIMIT = 6;

  /**
   * Other reasons are the user's deadline or pod failure policy, which a relocation does not
   * override.
   */
  private static final Set<String> OUT_OF_RETRIES =
      Set.of("BackoffLimitExceeded", "FailedIndexes", "MaxFailedIndexesExceeded");

  private Recovery() {}

  static Optional<Replacement> decide(
      Pass pass,
      Attempt attempt,
      Job job,
      List<Pod> pods,
      List<Finding> findings,
      int maxRelocations) {
    int failed = OwnFailures.count(attempt, job, pods, findings);
    Optional<Finding> fallback = first(findings, Diagnosis.Kind.CPU_FALLBACK);
    if (fallback.isPresent() && Boolean.TRUE.equals(pass.options().strict)) {
      return Optional.of(
          replacement(Cause.CpuFallback, "gpu.strict is set. " + fallback.get().message(), failed));
    }
    if (!mayRunAgain(pass.spec(), job, failed)) {
      return Optional.empty();
    }

    Optional<Finding> misplaced = findings.stream().filter(Finding::blamesPlacement).findFirst();
    if (misplaced.isPresent() && Moves.count(pass, Cause.Relocation) < maxRelocations) {
      Replacement replacement =
          replacement(
              Cause.Relocation, "Running again elsewhere. " + misplaced.get().message(), failed);
      note(replacement, findings);
      return Optional.of(replacement);
    }
    if (misplaced.isPresent()) {
      pass.warn(
          "It has been relocated "
              + maxRelocations
              + " times, which is the limit. Further failures count against backoffLimit.");
    }

    boolean wanted =
        pass.spec().debug != null && pass.spec().debug.launchBlocking == LaunchBlocking.OnRetry;
    return first(findings, Diagnosis.Kind.PROGRAM_STICKY)
        .filter(_ ->
            wanted && !Boolean.TRUE.equals(attempt.launchBlocking) && Mirror.failure(job).isEmpty())
        .map(sticky ->
            replacement(
                Cause.LaunchBlocking,
                "Retrying with "
                    + sticky.diagnosis().vendor().toolkit()
                    + "_LAUNCH_BLOCKING=1. "
                    + sticky.message(),
                failed));
  }

  static Replacement replacement(Cause cause, String message, int ownFailures) {
    Replacement replacement = new Replacement();
    replacement.cause = cause;
    replacement.message = SafeText.line(message, 2000);
    replacement.progress.failed = ownFailures;
    return replacement;
  }

  /** Adds what the next attempt must avoid. */
  static void note(Replacement replacement, List<Finding> findings) {
    replacement.exclusions =
        Exclusions.union(
            replacement.exclusions,
            findings.stream().flatMap(each -> each.exclusion().stream()).toList());
    Stream<String> faulty =
        findings.stream()
            .filter(each -> each.blamesPlacement() && each.exclusion().isEmpty())
            .flatMap(each -> Stream.ofNullable(each.node()));
    replacement.suspectNodes =
        Stream.concat(replacement.suspectNodes.stream(), faulty).distinct().limit(16).toList();
  }

  static int backoffLimit(GpuJobSpec spec) {
    return requireNonNullElse(
        spec.getBackoffLimit(),
        spec.getBackoffLimitPerIndex() == null ? DEFAULT_BACKOFF_LIMIT : Integer.MAX_VALUE);
  }

  private static boolean mayRunAgain(GpuJobSpec spec, Job job, int ownFailures) {
    // A work queue starts no pod once one has succeeded.
    boolean drained =
        job.getSpec().getCompletions() == null
            && requireNonNullElse(Mirror.statusOf(job).getSucceeded(), 0) > 0;
    return ownFailures <= backoffLimit(spec)
        && !drained
        && !Mirror.succeeds(job)
        && Mirror.failure(job)
            .map(failure -> OUT_OF_RETRIES.contains(String.valueOf(failure.getReason())))
            .orElse(true);
  }

  private static Optional<Finding> first(List<Finding> findings, Diagnosis.Kind kind) {
    return findings.stream().filter(finding -> finding.diagnosis().kind() == kind).findFirst();
  }
}
