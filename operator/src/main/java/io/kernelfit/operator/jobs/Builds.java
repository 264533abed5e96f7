package io.kernelfit.operator.jobs;

import io.fabric8.kubernetes.api.model.PodSpec;
import io.kernelfit.api.image.Exclusion;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.operator.fleet.Fleet;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.operator.images.Exclusions;
import io.kernelfit.operator.plan.Answer;
import io.kernelfit.operator.plan.Plan;
import io.kernelfit.operator.plan.Planner;
import io.kernelfit.operator.plan.Question;
import io.kernelfit.operator.plan.Question.Purpose;
import io.kernelfit.placement.pod.GpuResources;
import io.kernelfit.placement.pod.Workloads;
import io.kernelfit.placement.survey.Candidate;
import io.kernelfit.placement.survey.FleetNode;
import io.kernelfit.placement.survey.OwnConstraints;
import io.kernelfit.placement.survey.Survey;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Plans each of a GpuJob's variants, and ranks them against the cluster. */
@Singleton
final class Builds {

  /**
   * One variant, or the template itself.
   *
   * @param variant null for the template
   */
  record Build(@Nullable String variant, PodSpec pod, Answer answer) {
    Optional<Plan> plan() {
      return answer instanceof Plan plan ? Optional.of(plan) : Optional.empty();
    }
  }

  private final Planner planner;
  private final Fleet fleet;
  private final GpuPods pods;

  Builds(Planner planner, Fleet fleet, GpuPods pods) {
    this.planner = planner;
    this.fleet = fleet;
    this.pods = pods;
  }

  /** For the next attempt, which keeps to the last one's digests and avoids all that has failed. */
  List<Build> all(Pass pass) {
    Map<String, String> digests = pass.attempt().map(attempt -> attempt.digests).orElse(Map.of());
    List<Exclusion> exclusions = exclusions(pass);
    if (pass.spec().variants.isEmpty()) {
      return List.of(build(pass, null, Purpose.PLACE_JOB, digests, exclusions));
    }
    return pass.spec().variants.stream()
        .map(variant -> build(pass, variant.name, Purpose.PLACE_JOB, digests, exclusions))
        .toList();
  }

  /** As it was when an attempt began. */
  Build of(Pass pass, Attempt attempt) {
    return build(pass, attempt.variant, Purpose.EXPLAIN, attempt.digests, attempt.exclusions);
  }

  static List<Exclusion> exclusions(Pass pass) {
    return pass.attempt()
        .map(attempt ->
            Exclusions.union(
                attempt.exclusions,
                attempt.replacement == null ? List.of() : attempt.replacement.exclusions))
        .orElse(List.of());
  }

  /** Best first. */
  List<Candidate> rank(Pass pass, List<Build> builds) {
    boolean oneArchitecture = Boolean.TRUE.equals(pass.options().sameArchitecture);
    // Counting free GPUs takes a pass over the nodes, and only a choice needs it.
    boolean choice = oneArchitecture || !pass.spec().variants.isEmpty();
    List<Candidate> candidates = new ArrayList<>();
    for (Build build : builds) {
      Map<String, Long> gpus = GpuResources.of(build.pod());
      ToLongFunction<FleetNode> room = choice ? node -> pods.room(node, gpus) : _ -> 1;
      survey(build)
          .ifPresent(survey ->
              candidates.addAll(Candidate.of(build.variant(), survey, oneArchitecture, room)));
    }
    candidates.sort(Candidate.BEST_FIRST);
    return candidates;
  }

  /** The kinds of node that no variant has code for. */
  List<String> uncovered(List<Build> builds) {
    List<Survey.Kind> kinds =
        builds.stream()
            .flatMap(build -> survey(build).stream())
            .flatMap(survey -> survey.kinds().stream())
            .toList();
    Set<String> covered =
        kinds.stream()
            .filter(kind -> kind.verdict() != Verdict.INCOMPATIBLE)
            .map(Survey.Kind::name)
            .collect(Collectors.toSet());
    return kinds.stream()
        .map(Survey.Kind::name)
        .filter(name -> !covered.contains(name))
        .distinct()
        .toList();
  }

  private Optional<Survey> survey(Build build) {
    return build.plan().map(plan -> fleet.survey(plan.placement(), OwnConstraints.of(build.pod())));
  }

  private Build build(
      Pass pass,
      @Nullable String variant,
      Purpose purpose,
      Map<String, String> digests,
      List<Exclusion> exclusions) {
    PodSpec pod = Workloads.pod(pass.spec(), variant);
    return new Build(
        variant,
        pod,
        planner.answer(
            new Question(
                pass.gpuJob(), pod, pass.options(), purpose, digests, exclusions, pass.wake())));
  }
}
