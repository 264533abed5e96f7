package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.Owners;
import io.kernelfit.operator.kube.Reason;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.plan.Claims;
import io.kernelfit.operator.plan.Plan;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Creates an attempt's Job exactly once, under a name that nobody else has. */
@Singleton
final class JobCreation {
  private final Jobs jobs;
  private final Claims claims;

  JobCreation(Jobs jobs, Claims claims) {
    this.jobs = jobs;
    this.claims = claims;
  }

  /** Empty if it could not be created, which the status then explains. */
  Optional<Job> attempt(Pass pass, Attempt attempt, @Nullable Plan plan) {
    try {
      Job job = create(pass, attempt, plan);
      if (job == null) {
        refused(pass, "other Jobs have the names " + JobNames.of(pass.gpuJob(), attempt.number));
      }
      return Optional.ofNullable(job);
    } catch (KubernetesClientException e) {
      if (ApiErrors.isConflict(e)) {
        throw e;
      }
      refused(pass, ApiErrors.message(e));
      return Optional.empty();
    }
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
}
