package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Condition;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.GpuJob;
import io.kernelfit.api.job.GpuJobSpec;
import io.kernelfit.api.job.GpuJobStatus;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.api.job.GpuOptions;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.operator.kube.Reason;
import io.kernelfit.operator.kube.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reconciliation of one GpuJob: the status that it will write, and what is to follow the write.
 */
final class Pass {
  static final String SCANNED = "Scanned";
  static final String PLACEABLE = "Placeable";
  static final String JOB_CREATED = "JobCreated";
  static final String DIAGNOSED = "Diagnosed";
  static final String SUSPENDED = "Suspended";
  static final String COMPLETE = "Complete";
  static final String FAILED = "Failed";

  private static final int MAX_MESSAGE = 8000;
  private static final int MAX_WARNINGS = 12;

  /** An event to record once the status is stored. */
  record Notice(Reason reason, String message) {}

  private final GpuJob gpuJob;
  private final Runnable wake;
  private final GpuJobStatus status;
  private final String before;
  private final List<Notice> notices = new ArrayList<>();
  private @Nullable Duration next;

  Pass(GpuJob gpuJob, Runnable wake) {
    this.gpuJob = gpuJob;
    this.wake = wake;
    status = requireNonNullElse(gpuJob.getStatus(), new GpuJobStatus());
    before = Json.text(status);
  }

  GpuJob gpuJob() {
    return gpuJob;
  }

  GpuJobSpec spec() {
    return gpuJob.getSpec();
  }

  GpuOptions options() {
    return requireNonNullElse(spec().gpu, new GpuOptions());
  }

  String namespace() {
    return gpuJob.getMetadata().getNamespace();
  }

  Runnable wake() {
    return wake;
  }

  GpuJobStatus status() {
    return status;
  }

  /** The latest attempt. */
  Optional<Attempt> attempt() {
    return status.attempts.isEmpty() ? Optional.empty() : Optional.of(status.attempts.getLast());
  }

  void begin(Attempt attempt) {
    status.attempts.add(attempt);
    runs(attempt);
  }

  void runs(Attempt attempt) {
    status.jobName = attempt.job;
    status.variant = attempt.variant;
    set(JOB_CREATED, true, "Created", "Job " + attempt.job + " is attempt " + attempt.number + ".");
  }

  boolean finished() {
    return status.phase == Phase.Succeeded || status.phase == Phase.Failed;
  }

  Instant finishedAt() {
    return Times.parse(
        condition(status.phase == Phase.Succeeded ? COMPLETE : FAILED)
            .map(Condition::getLastTransitionTime)
            .orElse(null));
  }

  void fail(String reason, String message) {
    status.phase = Phase.Failed;
    status.active = null;
    status.ready = null;
    set(FAILED, true, reason, message);
    notice(Reason.Failed, message);
  }

  void failForDeleted(Attempt attempt) {
    fail(
        "JobDeleted",
        "Its Job " + attempt.job + " was deleted before it finished. It is not run again.");
  }

  Optional<Condition> condition(String type) {
    return status.conditions.stream()
        .filter(condition -> condition.getType().equals(type))
        .findFirst();
  }

  /** Sets a condition. Returns whether its status or reason is new. */
  boolean set(String type, boolean holds, String reason, String message) {
    Condition condition = condition(type).orElseGet(Condition::new);
    if (condition.getType() == null) {
      condition.setType(type);
      status.conditions.add(condition);
    }
    String value = holds ? "True" : "False";
    boolean flipped = !value.equals(condition.getStatus());
    boolean news = flipped || !reason.equals(condition.getReason());
    if (flipped) {
      condition.setLastTransitionTime(Times.text(Instant.now()));
    }
    condition.setStatus(value);
    condition.setReason(reason);
    condition.setMessage(SafeText.line(message, MAX_MESSAGE));
    return news;
  }

  /** Adds a warning to the status. Returns whether it is new. */
  boolean warn(String warning) {
    String text = SafeText.line(warning, 1000);
    return status.warnings.size() < MAX_WARNINGS
        && !status.warnings.contains(text)
        && status.warnings.add(text);
  }

  void notice(Reason reason, String message) {
    notices.add(new Notice(reason, message));
  }

  List<Notice> notices() {
    return notices;
  }

  /** Asks for another pass within this time. */
  void again(Duration delay) {
    next = next == null || delay.compareTo(next) < 0 ? delay : next;
  }

  Optional<Duration> next() {
    return Optional.ofNullable(next);
  }

  /**
   * Whether there is a status to write. A GpuJob's very first status waits until it has a phase.
   */
  boolean changed() {
    if (status.phase != null) {
      status.observedGeneration = gpuJob.getMetadata().getGeneration();
      status.conditions.forEach(
          condition -> condition.setObservedGeneration(status.observedGeneration));
    }
    return !Json.text(status).equals(before);
  }
}
