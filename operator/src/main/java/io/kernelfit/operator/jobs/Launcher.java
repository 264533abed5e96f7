package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.Debug.LaunchBlocking;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.api.job.Replacement.Cause;
import io.kernelfit.operator.fleet.Fleet;
import io.kernelfit.operator.images.Exclusions;
import io.kernelfit.operator.jobs.Builds.Build;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.operator.kube.Owners;
import io.kernelfit.operator.kube.Reason;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.plan.Answer;
import io.kernelfit.operator.plan.Claims;
import io.kernelfit.operator.plan.Plan;
import io.kernelfit.placement.need.SpecRules;
import io.kernelfit.placement.survey.Candidate;
import io.kernelfit.placement.survey.OwnConstraints;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts a GpuJob's next attempt: reads the images, chooses a build, and creates the Job. */
@Singleton
final class Launcher {
  /** A known image is looked up sooner than this, which saves writing a status to say Scanning. */
  private static final Duration QUICK = Duration.ofSeconds(2);

  private static final Duration POLL = Duration.ofSeconds(10);

  private final Builds builds;
  private final Jobs jobs;
  private final Claims claims;
  private final Fleet fleet;

  Launcher(Builds builds, Jobs jobs, Claims claims, Fleet fleet) {
    this.builds = builds;
    this.jobs = jobs;
    this.claims = claims;
    this.fleet = fleet;
  }

  void launch(Pass pass) {
    try {
      SpecRules.check(pass.spec());
    } catch (IllegalArgumentException e) {
      pass.set(Pass.SCANNED, false, Answer.Blocked.INVALID_OPTIONS, String.valueOf(e.getMessage()));
      pass.fail(Answer.Blocked.INVALID_OPTIONS, String.valueOf(e.getMessage()));
      return;
    }
    List<Build> all = builds.all(pass);
    List<Candidate> ranked = ranked(pass, all);
    Optional<Answer> obstacle = obstacle(all, ranked);
    if (obstacle.isPresent()) {
      waitFor(pass, obstacle.get());
    } else {
      start(pass, all, ranked);
    }
    if (pass.attempt().isEmpty() && pass.status().phase != null && !pass.finished()) {
      checkDeadline(pass);
    }
  }

  private List<Candidate> ranked(Pass pass, List<Build> all) {
    List<Candidate> ranked = builds.rank(pass, all);
    Attempt last = pass.attempt().orElse(null);
    if (last == null || last.replacement == null) {
      return ranked;
    }
    List<Candidate> preferred =
        switch (last.replacement.cause) {
          case Unschedulable -> Moves.alternatives(pass, last, ranked);
          // The two traces are only comparable for one build.
          case LaunchBlocking ->
              ranked.stream().filter(candidate -> Moves.isOf(last, candidate)).toList();
          case Relocation ->
              last.architecture == null
                  ? List.of()
                  : ranked.stream().filter(candidate -> Moves.isOf(last, candidate)).toList();
          case CpuFallback -> List.of();
        };
    return Stream.concat(preferred.stream(), ranked.stream()).distinct().toList();
  }

  /** One unreadable variant does not hold up another that fits. */
  private static Optional<Answer> obstacle(List<Build> all, List<Candidate> ranked) {
    List<Answer> answers = all.stream().map(Build::answer).toList();
    boolean oneFits = !ranked.isEmpty() && !ranked.getFirst().kinds().isEmpty();
    return answers.stream()
        .filter(answer -> answer instanceof Answer.Blocked && !oneFits)
        .findFirst()
        .or(() -> answers.stream().filter(Answer.Waiting.class::isInstance).findFirst());
  }

  private static void waitFor(Pass pass, Answer obstacle) {
    if (obstacle instanceof Answer.Blocked blocked) {
      if (pass.set(Pass.SCANNED, false, blocked.reason(), blocked.message())) {
        pass.notice(Reason.ImageUnreadable, blocked.message());
      }
      pass.again(Times.until(blocked.retryAt()));
    } else if (obstacle instanceof Answer.Waiting waiting) {
      Instant slow = Times.created(pass.gpuJob()).plus(QUICK);
      if (pass.status().phase == null && Instant.now().isBefore(slow)) {
        pass.again(Collections.min(List.of(Times.until(slow), QUICK)));
        return;
      }
      pass.set(Pass.SCANNED, false, "Scanning", waiting.message());
      pass.again(POLL);
    }
    pass.status().phase = Phase.Scanning;
  }

  private void start(Pass pass, List<Build> all, List<Candidate> ranked) {
    Attempt attempt = nextAttempt(pass, all, ranked);
    Build build =
        all.stream()
            .filter(each -> Objects.equals(each.variant(), attempt.variant))
            .findFirst()
            .orElseThrow();
    Plan plan = build.plan().orElse(null);
    Explanation.scanned(pass, plan);
    warnOfGaps(pass, all);
    pass.status().phase = Phase.Pending;
    Job job;
    try {
      job = create(pass, attempt, plan);
    } catch (KubernetesClientException e) {
      if (ApiErrors.isConflict(e)) {
        throw e;
      }
      refused(pass, ApiErrors.message(e));
      return;
    }
    if (job == null) {
      refused(pass, "other Jobs have the names " + JobNames.of(pass.gpuJob(), attempt.number));
      return;
    }
    // A Job that was there already may have been made from other digests.
    Attempt begun = JobRecord.of(job).map(JobRecord::attempt).orElse(attempt);
    pass.begin(begun);
    pass.notice(Reason.JobCreated, "Created Job " + begun.job + ".");
    if (begun.choice != null) {
      pass.notice(Reason.VariantChosen, begun.choice);
    }
    if (plan != null) {
      Explanation.placeable(
          pass,
          fleet.watch(
              plan.placement(),
              OwnConstraints.of(job.getSpec().getTemplate().getSpec()),
              pass.wake()));
    }
    Mirror.phaseBeforePods(pass, job);
  }

  private static Attempt nextAttempt(Pass pass, List<Build> all, List<Candidate> ranked) {
    Attempt attempt = new Attempt();
    attempt.number = pass.status().attempts.size() + 1;
    attempt.variant = ranked.isEmpty() ? all.getFirst().variant() : ranked.getFirst().variant();
    if (!ranked.isEmpty() && !ranked.getFirst().name().isEmpty()) {
      attempt.architecture =
          Optional.ofNullable(ranked.getFirst().architecture()).map(Object::toString).orElse(null);
      attempt.choice =
          ranked.stream()
              .limit(8)
              .map(Candidate::toString)
              .collect(joining("; ", "Chose " + ranked.getFirst().name() + ": ", "."));
    }
    attempt.exclusions = Builds.exclusions(pass);
    for (Plan plan : all.stream().flatMap(build -> build.plan().stream()).toList()) {
      attempt.digests.putAll(plan.digests());
      plan.members()
          .forEach(member ->
              attempt.exclusions = Exclusions.union(attempt.exclusions, member.exclusions()));
    }
    boolean blocking =
        pass.spec().debug != null && pass.spec().debug.launchBlocking == LaunchBlocking.Always;
    Attempt last = pass.attempt().orElse(null);
    if (last != null && last.replacement != null) {
      attempt.inherited = last.replacement.progress;
      blocking |=
          Boolean.TRUE.equals(last.launchBlocking)
              || last.replacement.cause == Cause.LaunchBlocking;
    }
    attempt.launchBlocking = blocking ? Boolean.TRUE : null;
    return attempt;
  }

  /** Gives null if others have taken every name. */
  private @Nullable Job create(Pass pass, Attempt attempt, @Nullable Plan plan) {
    if (plan != null) {
      plan.placement()
          .deviceSelectors()
          .forEach((claim, selector) ->
              claims.createNarrowed(
                  pass.gpuJob(),
                  JobNames.claimTemplate(pass.gpuJob(), claim, selector),
                  requireNonNull(plan.claims().get(claim)),
                  selector));
    }
    List<String> suspects =
        pass.attempt()
            .map(last -> last.replacement)
            .map(replacement -> replacement.suspectNodes)
            .orElse(List.of());
    for (String name : JobNames.of(pass.gpuJob(), attempt.number)) {
      attempt.job = name;
      try {
        return jobs.create(JobTemplate.job(pass.gpuJob(), attempt, plan, suspects));
      } catch (KubernetesClientException e) {
        if (!ApiErrors.isConflict(e)) {
          throw e;
        }
        Job existing = jobs.named(pass, name).orElseThrow(() -> e);
        if (Owners.controls(pass.gpuJob(), existing)) {
          return jobs.fresh(pass, attempt).orElseThrow(() -> e);
        }
        if (isLeftOver(pass, existing)) {
          throw e;
        }
        pass.warn(
            "The Job "
                + name
                + " is not this GpuJob's. It was left alone, and another name was used.");
      }
    }
    return null;
  }

  /**
   * A Job that is being deleted, or that of a deleted GpuJob of the same name, is worth a short
   * wait.
   */
  private static boolean isLeftOver(Pass pass, Job job) {
    boolean recent = Times.created(pass.gpuJob()).plusSeconds(30).isAfter(Instant.now());
    return recent
        && (job.isMarkedForDeletion()
            || Owners.controller(job)
                .filter(owner ->
                    owner.getKind().equals(pass.gpuJob().getKind())
                        && owner.getName().equals(pass.gpuJob().getMetadata().getName()))
                .isPresent());
  }

  private void warnOfGaps(Pass pass, List<Build> all) {
    if (pass.spec().variants.isEmpty()) {
      return;
    }
    List<String> warnings = new ArrayList<>();
    for (Build build : all) {
      if (build.answer() instanceof Answer.Blocked blocked) {
        warnings.add("Variant " + build.variant() + " was passed over. " + blocked.message());
      }
    }
    List<String> uncovered = builds.uncovered(all);
    if (!uncovered.isEmpty()) {
      warnings.add("No variant covers these kinds of node: " + String.join(", ", uncovered) + ".");
    }
    warnings.stream()
        .filter(pass::warn)
        .forEach(warning -> pass.notice(Reason.VariantsLeaveGap, warning));
  }

  /** A quota or a policy can change, so it is tried again, less and less often. */
  private static void refused(Pass pass, String why) {
    String message = "The Job could not be created: " + why;
    if (pass.set(Pass.JOB_CREATED, false, "JobRefused", message)) {
      pass.notice(Reason.JobRefused, message);
    }
    long waited =
        Duration.between(
                Times.parse(pass.condition(Pass.JOB_CREATED).orElseThrow().getLastTransitionTime()),
                Instant.now())
            .toSeconds();
    pass.again(Duration.ofSeconds(Math.clamp(waited / 2, 2, 300)));
  }

  /**
   * A Job whose image cannot be pulled runs into its deadline, and so does a GpuJob that has no Job
   * yet.
   */
  private static void checkDeadline(Pass pass) {
    boolean suspended = Boolean.TRUE.equals(pass.spec().getSuspend());
    if (suspended || pass.condition(Pass.SUSPENDED).isPresent()) {
      pass.set(
          Pass.SUSPENDED,
          suspended,
          suspended ? "JobSuspended" : "JobResumed",
          suspended ? "Job suspended" : "Job resumed");
    }
    Long seconds = pass.spec().getActiveDeadlineSeconds();
    if (seconds == null || suspended || JobTemplate.isQueued(Json.tree(pass.gpuJob()))) {
      return;
    }
    Instant since =
        pass.condition(Pass.SUSPENDED)
            .map(each -> Times.parse(each.getLastTransitionTime()))
            .orElse(Times.created(pass.gpuJob()));
    long left = seconds - Duration.between(since, Instant.now()).toSeconds();
    if (left > 0) {
      pass.again(Duration.ofSeconds(Math.min(left, 3600)));
    } else if (pass.condition(Pass.SCANNED)
        .filter(each -> each.getReason().equals("Scanning"))
        .isEmpty()) {
      pass.fail("DeadlineExceeded", "No Job could be created within activeDeadlineSeconds.");
    }
  }
}
