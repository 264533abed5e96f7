package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.kernelfit.api.Api;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.Progress;
import io.kernelfit.operator.kube.CompactStore;
import io.kernelfit.operator.kube.Deletion;
import io.kernelfit.operator.kube.Informers;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.operator.kube.Owners;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;

/** The Jobs that GpuJobs own, and every write to them. */
@Singleton
final class Jobs {
  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  private final KubernetesClient client;
  private final CompactStore<Job> store =
      new CompactStore<>(Job.class, _ -> true, Owners::controllerUid);

  Jobs(KubernetesClient client, Informers informers) {
    this.client = client;
    informers.add(client.batch().v1().jobs().inAnyNamespace().withLabel(Api.GPUJOB_LABEL), store);
  }

  void listen(CompactStore.Listener<Job> listener) {
    store.listen(listener);
  }

  Optional<Job> owning(Pod pod) {
    return Owners.controller(pod)
        .flatMap(owner -> store.find(pod.getMetadata().getNamespace(), owner.getName()));
  }

  /**
   * The latest attempt's Job. One that was created just before a crash is first entered in the
   * status.
   */
  Optional<Job> current(Pass pass) {
    List<Job> owned =
        store.group(pass.gpuJob().getMetadata().getUid()).stream()
            .filter(job -> pass.namespace().equals(job.getMetadata().getNamespace()))
            .toList();
    int next = pass.status().attempts.size() + 1;
    owned.stream()
        .flatMap(job -> JobRecord.of(job).stream())
        .map(JobRecord::attempt)
        .filter(attempt -> attempt.number == next)
        .findFirst()
        .ifPresent(pass::begin);
    return pass.attempt()
        .flatMap(attempt ->
            owned.stream()
                .filter(job -> isOf(attempt, job))
                .findFirst()
                .or(() -> fresh(pass, attempt)));
  }

  /** An attempt's Job, from the API server and not the cache. */
  Optional<Job> fresh(Pass pass, Attempt attempt) {
    return named(pass, attempt.job)
        .filter(job -> Owners.controls(pass.gpuJob(), job) && isOf(attempt, job));
  }

  Optional<Job> named(Pass pass, String name) {
    return Optional.ofNullable(
        client.batch().v1().jobs().inNamespace(pass.namespace()).withName(name).get());
  }

  /** A Job's pods, from the API server and not the cache. */
  List<Pod> freshPods(Pass pass, String job) {
    return client
        .pods()
        .inNamespace(pass.namespace())
        .withLabel(Api.GPUJOB_LABEL, JobNames.label(pass.gpuJob()))
        .list()
        .getItems()
        .stream()
        .filter(
            pod -> Owners.controller(pod).filter(owner -> owner.getName().equals(job)).isPresent())
        .toList();
  }

  Job create(Job job) {
    return client.resource(job).create();
  }

  /**
   * Sends on what has changed on the GpuJob, and lets a held Job go once it has what it inherits.
   */
  Job update(Pass pass, Attempt attempt, Job job) {
    JsonNode wanted = JobTemplate.changeable(pass.gpuJob(), attempt);
    JobRecord record = JobRecord.of(job).orElseGet(() -> new JobRecord(attempt, wanted, false));
    ObjectNode patch = Json.difference(record.applied(), wanted);
    if (patch.isEmpty() && !record.held()) {
      return job;
    }
    Job current = job;
    if (record.held()) {
      current = inherit(job, requireNonNullElse(attempt.inherited, new Progress()));
    }
    if (JobTemplate.isQueued(wanted)
        || (JobTemplate.isQueued(Json.tree(current)) && !JobTemplate.isQueued(record.applied()))) {
      patch.withObjectProperty("spec").remove("suspend");
    }
    // Without the lock, a stale cache could repeat an old change over a newer one by somebody else.
    patch
        .withObjectProperty("metadata")
        .put("resourceVersion", current.getMetadata().getResourceVersion())
        .withObjectProperty("annotations")
        .put(JobRecord.ANNOTATION, Json.text(new JobRecord(record.attempt(), wanted, false)));
    return client.resource(current).patch(MERGE, patch.toString());
  }

  /** The Job controller counts on from these, so it runs only what is left. */
  private Job inherit(Job job, Progress progress) {
    ObjectNode patch = Json.object();
    patch.putObject("metadata").put("resourceVersion", job.getMetadata().getResourceVersion());
    patch
        .putObject("status")
        .put("succeeded", progress.succeeded)
        .put("failed", JobTemplate.restartsInPlace(job.getSpec()) ? 0 : progress.failed)
        .put("completedIndexes", progress.completedIndexes)
        .put("failedIndexes", progress.failedIndexes);
    return client.resource(job).subresource("status").patch(MERGE, patch.toString());
  }

  /**
   * Ends a Job by moving its deadline up. Unlike {@code suspend} this is final, is not Kueue's to
   * undo, and has the Job controller stop the pods and finish its count.
   */
  void stop(Job job) {
    if (!isStopping(job)) {
      client.resource(job).patch(MERGE, "{\"spec\":{\"activeDeadlineSeconds\":0}}");
    }
  }

  static boolean isStopping(Job job) {
    return Long.valueOf(0).equals(job.getSpec().getActiveDeadlineSeconds());
  }

  /** The Job stays until its pods are gone. */
  void delete(Job job) {
    if (!job.isMarkedForDeletion()) {
      Deletion.exactly(client, job, DeletionPropagation.FOREGROUND);
    }
  }

  private static boolean isOf(Attempt attempt, Job job) {
    return job.getMetadata().getName().equals(attempt.job)
        && JobRecord.of(job).map(record -> record.attempt().number == attempt.number).orElse(true);
  }
}
