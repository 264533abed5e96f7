package io.kernelfit.operator.jobs;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.Debug.LaunchBlocking;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.api.job.Replacement.Cause;
import io.kernelfit.operator.fleet.Fleet;
import io.kernelfit.operator.images.Exclusions;
import io.kernelfit.operator.jobs.Builds.Build;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.operator.kube.Reason;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.plan.Answer;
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

/** Starts a GpuJob's next attempt: reads the images, chooses a build, and creates the Job. */
@Singleton
final class Launcher {
  /** A known image is looked up sooner than this, which saves writing a status to say Scanning. */
  private static final Duration QUICK = Duration.ofSeconds(2);

  private static final Duration POLL = Duration.ofSeconds(10);

  private final Builds builds;
  private final JobCreation creation;
  private final Fleet fleet;

  Launcher(Builds builds, JobCreation creation, Fleet fleet) {
    this.builds = builds;
    this.creation = creation;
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
    Job job = creation.attempt(pass, attempt, plan).orElse(null);
    if (job == null) {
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
