package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.api.job.Replacement;
import io.kernelfit.api.job.Replacement.Cause;
import io.kernelfit.operator.Settings;
import io.kernelfit.operator.failures.Ending;
import io.kernelfit.operator.failures.Finding;
import io.kernelfit.operator.failures.Inquest;
import io.kernelfit.operator.fleet.Fleet;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.Reason;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.plan.Answer;
import io.kernelfit.operator.plan.Plan;
import io.kernelfit.placement.survey.OwnConstraints;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Watches over the current attempt: keeps its Job in step, explains it, and decides whether to
 * replace it.
 */
@Singleton
final class Supervisor {
  /**
   * Without {@code gpu.strict}, the logs of only this many successes are searched for a fallback to
   * the CPU.
   */
  private static final int SAMPLED_SUCCESSES = 3;

  private static final Duration POLL = Duration.ofSeconds(10);

  private final Jobs jobs;
  private final GpuPods gpuPods;
  private final Builds builds;
  private final Inquest inquest;
  private final Fleet fleet;
  private final Settings.Jobs settings;

  Supervisor(
      Jobs jobs, GpuPods gpuPods, Builds builds, Inquest inquest, Fleet fleet, Settings settings) {
    this.jobs = jobs;
    this.gpuPods = gpuPods;
    this.builds = builds;
    this.inquest = inquest;
    this.fleet = fleet;
    this.settings = settings.jobs();
  }

  void supervise(Pass pass, Attempt attempt, Job cached) {
    Job job = Mirror.hasFinished(cached) ? cached : update(pass, attempt, cached);
    List<Pod> pods = pods(pass, attempt, job);
    Answer answer = builds.of(pass, attempt).answer();
    if (answer instanceof Answer.Waiting) {
      // Its GpuImage was deleted. To mirror a failure undiagnosed could lose a relocation.
      pass.again(POLL);
      return;
    }
    Optional<Replacement> replacement = Optional.empty();
    if (answer instanceof Plan plan) {
      Explanation.scanned(pass, plan);
      explain(pass, plan, job, pods);
      List<Finding> findings = examine(pass, attempt, job, pods, plan);
      replacement =
          Recovery.decide(pass, attempt, job, pods, findings, settings.maxRelocations())
              .or(() -> move(pass, attempt, job, pods));
      replacement.ifPresent(
          each -> each.progress.failedIndexes = OwnFailures.failedIndexes(job, findings));
      if (replacement.isEmpty() && awaitsLogs(pass, job, pods)) {
        return;
      }
    }
    if (replacement.isPresent()) {
      attempt.replacement = replacement.get();
      Mirror.counts(pass, job);
      pass.status().phase = Phase.Pending;
      pass.set(Pass.JOB_CREATED, false, replacement.get().cause.name(), replacement.get().message);
      pass.notice(Reason.Replacing, replacement.get().message);
      pass.again(Duration.ZERO);
    } else {
      Mirror.all(pass, job, pods);
    }
  }

  /** Diagnoses an attempt's pods, and enters the findings in the status. */
  List<Finding> examine(Pass pass, Attempt attempt, Job job, List<Pod> pods, Plan plan) {
    List<Pod> all =
        Stream.concat(gpuPods.departedFrom(job.getMetadata().getUid()).stream(), pods.stream())
            .toList();
    List<Finding> findings =
        inquest.examine(
            all,
            plan,
            Boolean.TRUE.equals(pass.options().strict) ? Integer.MAX_VALUE : SAMPLED_SUCCESSES);
    Explanation.failures(pass, attempt, findings);
    return findings;
  }

  /**
   * Under {@code gpu.strict}, a success is not reported while a log that could undo it is still
   * being tried.
   */
  private boolean awaitsLogs(Pass pass, Job job, List<Pod> pods) {
    List<Ending> unchecked =
        Boolean.TRUE.equals(pass.options().strict) ? inquest.unchecked(pods) : List.of();
    if (unchecked.stream().anyMatch(inquest::mayYetBeRead)) {
      pass.again(Duration.ofSeconds(2));
      return Mirror.succeeds(job);
    }
    if (!unchecked.isEmpty()) {
      pass.warn(
          "gpu.strict could not read the log of every pod, so a fallback to the CPU may have gone unseen.");
    }
    return false;
  }

  private Job update(Pass pass, Attempt attempt, Job job) {
    try {
      return jobs.update(pass, attempt, job);
    } catch (KubernetesClientException e) {
      if (!ApiErrors.isRefusal(e)) {
        throw e;
      }
      String message = "An edit could not be passed on to the Job: " + ApiErrors.message(e);
      if (pass.warn(message)) {
        pass.notice(Reason.JobRefused, message);
      }
      pass.again(Duration.ofMinutes(1));
      return job;
    }
  }

  /**
   * The two caches fill separately, and a Job's end must not be mirrored before its pods' ends are
   * seen.
   */
  private List<Pod> pods(Pass pass, Attempt attempt, Job job) {
    List<Pod> cached =
        gpuPods.ownedBy(job.getMetadata().getUid()).stream()
            .filter(pod -> pass.namespace().equals(pod.getMetadata().getNamespace()))
            .toList();
    long succeeded =
        cached.stream().filter(pod -> GpuPods.inPhase(pod, "Succeeded")).count()
            + (attempt.inherited == null ? 0 : attempt.inherited.succeeded);
    boolean behind =
        Mirror.succeeds(job)
            && succeeded < requireNonNullElse(Mirror.statusOf(job).getSucceeded(), 0);
    return behind || Mirror.failure(job).isPresent() ? jobs.freshPods(pass, attempt.job) : cached;
  }

  private void explain(Pass pass, Plan plan, Job job, List<Pod> pods) {
    OwnConstraints own = OwnConstraints.of(job.getSpec().getTemplate().getSpec());
    boolean waits =
        !Mirror.hasFinished(job) && pods.stream().noneMatch(pod -> GpuPods.inPhase(pod, "Running"));
    Explanation.placeable(
        pass,
        waits
            ? fleet.watch(plan.placement(), own, pass.wake())
            : fleet.survey(plan.placement(), own));
  }

  private Optional<Replacement> move(Pass pass, Attempt attempt, Job job, List<Pod> pods) {
    Optional<Instant> due =
        Moves.stuckSince(pods).map(since -> since.plus(settings.variantPatience()));
    if (due.isEmpty()
        || !Moves.allowed(pass)
        || Mirror.failure(job).isPresent()
        || Mirror.succeeds(job)) {
      return Optional.empty();
    }
    if (due.get().isAfter(Instant.now())) {
      pass.again(Times.until(due.get()));
      return Optional.empty();
    }
    pass.again(POLL);
    return Moves.alternatives(pass, attempt, builds.rank(pass, builds.all(pass))).stream()
        .findFirst()
        .map(other ->
            Recovery.replacement(
                Cause.Unschedulable,
                "The pods of " + attempt.job + " cannot be scheduled, while " + other + ".",
                OwnFailures.count(attempt, job, pods, List.of())));
  }
}
