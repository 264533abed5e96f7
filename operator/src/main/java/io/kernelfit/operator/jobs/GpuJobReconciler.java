package io.kernelfit.operator.jobs;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.kernelfit.api.job.Attempt;
import io.kernelfit.api.job.GpuJob;
import io.kernelfit.operator.fleet.Fleet;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.CompactStore;
import io.kernelfit.operator.kube.Deletion;
import io.kernelfit.operator.kube.Events;
import io.kernelfit.operator.kube.Owners;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.kube.Tuned;
import io.kernelfit.operator.kube.Wakeups;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Takes a GpuJob one step further, and writes its status once.
 *
 * <p>The operator may die between any two writes. So each attempt's Job has a fixed name and
 * carries its own record, and the decision to replace an attempt is stored before anything acts on
 * it.
 */
@Singleton
public final class GpuJobReconciler implements Reconciler<GpuJob>, Tuned<GpuJob> {
  private final Wakeups<GpuJob> wakeups = new Wakeups<>();
  private final CompactStore<GpuJob> store = new CompactStore<>(GpuJob.class, _ -> true, _ -> "");
  private final Counter reconciles;
  private final Jobs jobs;
  private final Launcher launcher;
  private final Supervisor supervisor;
  private final Handover handover;
  private final Fleet fleet;
  private final Events events;

  GpuJobReconciler(
      Jobs jobs,
      GpuPods pods,
      Launcher launcher,
      Supervisor supervisor,
      Handover handover,
      Fleet fleet,
      Events events,
      MeterRegistry metrics) {
    reconciles = metrics.counter("kernelfit.gpujob.reconciles");
    store.listen(new JobGauges(metrics));
    this.jobs = jobs;
    this.launcher = launcher;
    this.supervisor = supervisor;
    this.handover = handover;
    this.fleet = fleet;
    this.events = events;
    jobs.listen((job, _) -> wakeOwner(job));
    pods.store().listen((pod, _) -> jobs.owning(pod).ifPresent(this::wakeOwner));
  }

  @Override
  public void tune(ControllerConfigurationOverrider<GpuJob> controller) {
    // Labels and annotations reach the Job too, and do not change the generation.
    controller.withGenerationAware(false).withItemStore(store);
  }

  @Override
  public List<EventSource<?, GpuJob>> prepareEventSources(EventSourceContext<GpuJob> context) {
    return List.of(wakeups);
  }

  @Override
  public UpdateControl<GpuJob> reconcile(GpuJob gpuJob, Context<GpuJob> context) {
    reconciles.increment();
    Pass pass = new Pass(gpuJob, wakeups.of(gpuJob));
    fleet.unwatch(pass.wake());
    try {
      if (!pass.finished()) {
        advance(pass);
      }
      if (pass.changed()) {
        gpuJob.setStatus(pass.status());
        context.resourceOperations().updatePrimaryStatus(gpuJob);
      }
      pass.notices().forEach(notice -> events.on(gpuJob, notice.reason(), notice.message()));
      if (pass.finished()) {
        expire(pass, context.getClient());
      }
    } catch (KubernetesClientException e) {
      if (!ApiErrors.isConflict(e) && !ApiErrors.isGone(e)) {
        throw e;
      }
      return UpdateControl.<GpuJob>noUpdate().rescheduleAfter(Duration.ofMillis(250));
    }

    return pass.next()
        .map(delay -> UpdateControl.<GpuJob>noUpdate().rescheduleAfter(delay))
        .orElseGet(UpdateControl::noUpdate);
  }

  private void advance(Pass pass) {
    Optional<Job> job = jobs.current(pass);
    Attempt attempt = pass.attempt().orElse(null);
    if (attempt == null) {
      launcher.launch(pass);
    } else if (attempt.replacement != null) {
      handover.proceed(pass, attempt, attempt.replacement);
    } else if (job.isPresent()) {
      supervisor.supervise(pass, attempt, job.get());
    } else {
      pass.failForDeleted(attempt);
    }
  }

  /** The TTL is the GpuJob's and not its Job's, so that a finished Job cannot vanish unseen. */
  private static void expire(Pass pass, KubernetesClient client) {
    Integer seconds = pass.spec().getTtlSecondsAfterFinished();
    if (seconds == null) {
      return;
    }
    Instant due = pass.finishedAt().plusSeconds(seconds);
    if (due.isAfter(Instant.now())) {
      pass.again(Times.until(due));
    } else {
      Deletion.exactly(client, pass.gpuJob(), DeletionPropagation.BACKGROUND);
    }
  }

  private void wakeOwner(Job job) {
    Owners.controller(job)
        .ifPresent(owner ->
            wakeups.wake(new ResourceID(owner.getName(), job.getMetadata().getNamespace())));
  }
}
