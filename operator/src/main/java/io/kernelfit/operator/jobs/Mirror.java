package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobCondition;
import io.fabric8.kubernetes.api.model.batch.v1.JobStatus;
import io.kernelfit.api.job.GpuJobStatus;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.operator.kube.Reason;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Shows a Job's state on its GpuJob. No I/O. */
final class Mirror {
  private Mirror() {}

  static JobStatus statusOf(Job job) {
    return requireNonNullElse(job.getStatus(), new JobStatus());
  }

  static Optional<JobCondition> holding(Job job, String type) {
    return statusOf(job).getConditions().stream()
        .filter(each -> type.equals(each.getType()) && "True".equals(each.getStatus()))
        .findFirst();
  }

  /** Why a Job has failed, or will have once its pods have stopped. */
  static Optional<JobCondition> failure(Job job) {
    return holding(job, Pass.FAILED).or(() -> holding(job, "FailureTarget"));
  }

  static boolean succeeds(Job job) {
    return holding(job, Pass.COMPLETE).or(() -> holding(job, "SuccessCriteriaMet")).isPresent();
  }

  static boolean hasFinished(Job job) {
    return holding(job, Pass.COMPLETE).or(() -> holding(job, Pass.FAILED)).isPresent();
  }

  static void phaseBeforePods(Pass pass, Job job) {
    boolean held = JobRecord.of(job).filter(JobRecord::held).isPresent();
    pass.status().phase =
        Boolean.TRUE.equals(job.getSpec().getSuspend()) && !held ? Phase.Suspended : Phase.Pending;
  }

  static void counts(Pass pass, Job job) {
    GpuJobStatus status = pass.status();
    JobStatus from = statusOf(job);
    status.active = from.getActive();
    status.ready = Integer.valueOf(0).equals(from.getReady()) ? null : from.getReady();
    status.succeeded = from.getSucceeded();
    status.completedIndexes = from.getCompletedIndexes();
    if (status.attempts.size() == 1 || status.startTime == null) {
      status.startTime = from.getStartTime();
    }
  }

  static void all(Pass pass, Job job, List<Pod> pods) {
    counts(pass, job);
    GpuJobStatus status = pass.status();
    status.failed = statusOf(job).getFailed();
    status.failedIndexes = statusOf(job).getFailedIndexes();
    status.completionTime = statusOf(job).getCompletionTime();
    for (JobCondition each : statusOf(job).getConditions()) {
      if (!each.getType().equals(Pass.FAILED)) {
        pass.set(
            each.getType(),
            "True".equals(each.getStatus()),
            reason(each),
            Objects.toString(each.getMessage(), ""));
      }
    }

    phaseBeforePods(pass, job);
    boolean running = pods.stream().anyMatch(pod -> GpuPods.inPhase(pod, "Running"));
    boolean betweenPods =
        pods.stream().allMatch(GpuPods::hasEnded)
            && pods.stream().anyMatch(pod -> GpuPods.inPhase(pod, "Succeeded"));
    if (status.phase == Phase.Pending && (running || betweenPods)) {
      status.phase = Phase.Running;
    }
    if (holding(job, Pass.COMPLETE).isPresent()) {
      status.phase = Phase.Succeeded;
      pass.notice(Reason.Completed, "Job " + job.getMetadata().getName() + " completed.");
    }
    holding(job, Pass.FAILED)
        .ifPresent(failed -> {
          String diagnosis =
              pass.condition(Pass.DIAGNOSED).map(each -> ". " + each.getMessage()).orElse("");
          pass.fail(
              reason(failed), Objects.toString(failed.getMessage(), "The Job failed") + diagnosis);
        });
  }

  private static String reason(JobCondition condition) {
    return condition.getReason() == null || condition.getReason().isEmpty()
        ? condition.getType()
        : condition.getReason();
  }
}
