package io.kernelfit.operator.pods;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.kernelfit.api.GatedPods;
import io.kernelfit.operator.fleet.GpuPods;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.Tuned;
import io.kernelfit.operator.kube.Wakeups;
import io.kernelfit.placement.pod.PodAnnotations;
import io.kernelfit.placement.pod.PodScope;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Lifts our gate from any pod that has it, and follows the GPU pods of labelled namespaces. */
@Singleton
public final class PodReconciler implements Reconciler<Pod>, Tuned<Pod> {
  private final Wakeups<Pod> wakeups = new Wakeups<>();
  private final GpuPods pods;
  private final Namespaces namespaces;
  private final Gate gate;
  private final PodReports reports;

  PodReconciler(GpuPods pods, Namespaces namespaces, Gate gate, PodReports reports) {
    this.pods = pods;
    this.namespaces = namespaces;
    this.gate = gate;
    this.reports = reports;
    namespaces.wakeOnChange(pods.store(), wakeups);
  }

  @Override
  public void tune(ControllerConfigurationOverrider<Pod> controller) {
    controller
        .withGenerationAware(false)
        .withItemStore(pods.store())
        .withGenericFilter(pod -> GatedPods.isGated(pod) || PodScope.covers(pod) || optedOut(pod));
  }

  /** The controller must still see such a pod's deletion, if it saw the pod before it opted out. */
  private static boolean optedOut(Pod pod) {
    return PodAnnotations.optsOut(pod.getMetadata().getAnnotations());
  }

  @Override
  public List<EventSource<?, Pod>> prepareEventSources(EventSourceContext<Pod> context) {
    return List.of(wakeups);
  }

  @Override
  public UpdateControl<Pod> reconcile(Pod pod, Context<Pod> context) {
    Optional<Duration> again = Optional.empty();
    try {
      if (GatedPods.isGated(pod)) {
        again = gate.tryLift(pod, wakeups.of(pod));
      } else if (PodScope.covers(pod)
          && namespaces.mode(pod.getMetadata().getNamespace()) != Namespaces.Mode.OFF) {
        again = reports.report(pod, wakeups.of(pod));
      }
    } catch (KubernetesClientException e) {
      if (!ApiErrors.isConflict(e) && !ApiErrors.isGone(e)) {
        throw e;
      }
      again = Optional.of(Duration.ofMillis(250));
    }
    return again
        .map(delay -> UpdateControl.<Pod>noUpdate().rescheduleAfter(delay))
        .orElseGet(UpdateControl::noUpdate);
  }
}
