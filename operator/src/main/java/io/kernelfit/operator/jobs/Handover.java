package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.GpuJob;
import io.kernelfit.api.job.Progress;
import io.kernelfit.api.job.Replacement;
import io.kernelfit.api.job.Replacement.Cause;
import io.kernelfit.operator.failures.Finding;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.operator.kube.Times;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a stored decision to replace an attempt: stops its Job, waits until every pod has
 * ended, stores what was achieved, and only then starts the next. It reads the API server, never a
 * cache.
 */
@Singleton
final class Handover {
  private static final Duration POLL = Duration.ofSeconds(5);

  private final KubernetesClient client;
  private final Jobs jobs;
  private final Builds builds;
  private final Supervisor supervisor;
  private final Launcher launcher;

  Handover(
      KubernetesClient client, Jobs jobs, Builds builds, Supervisor supervisor, Launcher launcher) {
    this.client = client;
    this.jobs = jobs;
    this.builds = builds;
    this.supervisor = supervisor;
    this.launcher = launcher;
  }

  void proceed(Pass pass, Attempt attempt, Replacement replacement) {
    pass.again(POLL);
    GpuJob stored = client.resource(pass.gpuJob()).get();
    if (stored == null
        || !stored
            .getMetadata()
            .getResourceVersion()
            .equals(pass.gpuJob().getMetadata().getResourceVersion())) {
      return;
    }
    Job job = jobs.fresh(pass, attempt).orElse(null);
    if (replacement.ended != null) {
      succeed(pass, replacement, job);
    } else if (job == null) {
      pass.failForDeleted(attempt);
    } else {
      end(pass, attempt, replacement, job);
    }
  }

  private void end(Pass pass, Attempt attempt, Replacement replacement, Job job) {
    List<Pod> pods = jobs.freshPods(pass, attempt.job);
    if (isMoot(replacement, job, pods)) {
      attempt.replacement = null;
      pass.runs(attempt);
      pass.again(Duration.ZERO);
      return;
    }
    if (!Mirror.hasFinished(job)) {
      jobs.stop(job);
    }
    Mirror.counts(pass, job);
    if (!hasEnded(job, pods)) {
      return;
    }

    // Other pods may have failed, on other kinds of node, while the Job was being stopped.
    List<Finding> findings =
        builds
            .of(pass, attempt)
            .plan()
            .map(plan -> supervisor.examine(pass, attempt, job, pods, plan))
            .orElse(List.of());
    Recovery.note(replacement, findings);
    JobStatus status = Mirror.statusOf(job);
    Progress progress = replacement.progress;
    progress.succeeded = requireNonNullElse(status.getSucceeded(), 0);
    progress.completedIndexes = status.getCompletedIndexes();
    progress.failedIndexes = OwnFailures.failedIndexesAtTheEnd(progress, job, pods, findings);
    progress.failed =
        Math.max(progress.failed, Indexes.parse(progress.failedIndexes).cardinality());
    progress.activeSeconds = activeSeconds(attempt, job);
    replacement.ended = Times.text(Instant.now());
    pass.again(Duration.ZERO);
  }

  private void succeed(Pass pass, Replacement replacement, @Nullable Job old) {
    if (replacement.cause == Cause.CpuFallback) {
      pass.fail("CpuFallback", replacement.message);
    } else if (JobTemplate.secondsLeft(pass.spec(), replacement.progress)
        .filter(seconds -> seconds <= waited(pass, replacement))
        .isPresent()) {
      pass.fail("DeadlineExceeded", "No time was left for another attempt. " + replacement.message);
    } else if (old != null
        && (replacement.cause == Cause.Unschedulable
            || !Mirror.hasFinished(old)
            || JobNames.keepsName(pass.spec())
            || isOverQuota(pass))) {
      // Any other Job is kept, for the logs of its failed pods.
      jobs.delete(old);
    } else {
      launcher.launch(pass);
    }
  }

  /** The deadline also runs while a successor cannot be created. */
  private static long waited(Pass pass, Replacement replacement) {
    return Boolean.TRUE.equals(pass.spec().getSuspend())
        ? 0
        : Duration.between(Times.parse(replacement.ended), Instant.now()).toSeconds();
  }

  /** The old Job may hold the place that the new one needs. */
  private static boolean isOverQuota(Pass pass) {
    return pass.condition(Pass.JOB_CREATED)
        .filter(each -> each.getMessage().contains("exceeded quota"))
        .isPresent();
  }

  /** The Job got there by itself before it was stopped. */
  private static boolean isMoot(Replacement replacement, Job job, List<Pod> pods) {
    return switch (replacement.cause) {
      case CpuFallback -> false;
      case Relocation, LaunchBlocking -> Mirror.succeeds(job);
      case Unschedulable ->
          Mirror.succeeds(job) || (!Jobs.isStopping(job) && Moves.stuckSince(pods).isEmpty());
    };
  }

  /** A suspended Job's deadline does not run, so it never finishes; it is deleted instead. */
  private static boolean hasEnded(Job job, List<Pod> pods) {
    JobStatus status = Mirror.statusOf(job);
    boolean counted =
        status.getUncountedTerminatedPods() == null
            || (status.getUncountedTerminatedPods().getSucceeded().isEmpty()
                && status.getUncountedTerminatedPods().getFailed().isEmpty());
    boolean parked =
        Jobs.isStopping(job)
            && Mirror.holding(job, Pass.SUSPENDED).isPresent()
            && pods.stream().noneMatch(pod -> pod.hasFinalizer("batch.kubernetes.io/job-tracking"));
    return counted
        && (Mirror.hasFinished(job) || parked)
        && pods.stream().allMatch(GpuPods::hasEnded);
  }

  /** Suspending a Job resets its timer, and so it does here. */
  private static long activeSeconds(Attempt attempt, Job job) {
    String start = Mirror.statusOf(job).getStartTime();
    if (start == null || Mirror.holding(job, Pass.SUSPENDED).isPresent()) {
      return 0;
    }
    return (attempt.inherited == null ? 0 : attempt.inherited.activeSeconds)
        + Math.max(0, Duration.between(Times.parse(start), Instant.now()).toSeconds());
  }
}
