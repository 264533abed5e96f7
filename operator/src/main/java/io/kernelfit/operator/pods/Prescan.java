package io.kernelfit.operator.pods;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.CronJob;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.kernelfit.api.job.GpuOptions;
import io.kernelfit.operator.kube.CompactStore;
import io.kernelfit.operator.kube.Tuned;
import io.kernelfit.operator.kube.Wakeups;
import io.kernelfit.operator.plan.Planner;
import io.kernelfit.operator.plan.Question;
import io.kernelfit.operator.plan.Question.Purpose;
import io.kernelfit.placement.pod.PodAnnotations;
import io.kernelfit.placement.pod.PodScope;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Starts the scan as soon as a workload names an image, so that its pods rarely wait for it. */
public abstract class Prescan<T extends HasMetadata> implements Reconciler<T>, Tuned<T> {
  private final Wakeups<T> wakeups = new Wakeups<>();
  private final CompactStore<T> store;
  private final Function<T, Optional<PodTemplateSpec>> template;
  private final Planner planner;
  private final Namespaces namespaces;

  private Prescan(
      Class<T> type,
      Function<T, Optional<PodTemplateSpec>> template,
      Planner planner,
      Namespaces namespaces) {
    this.template = template;
    this.planner = planner;
    this.namespaces = namespaces;
    store =
        new CompactStore<>(type, workload -> gpuTemplate(template, workload).isPresent(), _ -> "");
    namespaces.wakeOnChange(store, wakeups);
  }

  @Override
  public void tune(ControllerConfigurationOverrider<T> controller) {
    controller.withItemStore(store);
  }

  @Override
  public List<EventSource<?, T>> prepareEventSources(EventSourceContext<T> context) {
    return List.of(wakeups);
  }

  @Override
  public UpdateControl<T> reconcile(T workload, Context<T> context) {
    if (namespaces.mode(workload.getMetadata().getNamespace()) == Namespaces.Mode.ENABLED) {
      gpuTemplate(template, workload).ifPresent(pod -> scan(workload, pod));
    }
    return UpdateControl.noUpdate();
  }

  /** Asking is enough. Whatever is wrong is reported on the pods. */
  private void scan(T workload, Pod pod) {
    GpuOptions options = new GpuOptions();
    options.builtFor = pod.getMetadata().getAnnotations().get(PodAnnotations.BUILT_FOR);
    var _ =
        planner.answer(
            new Question(
                workload,
                pod.getSpec(),
                options,
                Purpose.PLACE_POD,
                Map.of(),
                List.of(),
                Prescan::nobodyWaits));
  }

  private static void nobodyWaits() {}

  private static <T> Optional<Pod> gpuTemplate(
      Function<T, Optional<PodTemplateSpec>> template, T workload) {
    return template
        .apply(workload)
        .map(each ->
            new Pod(
                "v1",
                "Pod",
                requireNonNullElse(each.getMetadata(), new ObjectMeta()),
                each.getSpec(),
                null))
        .filter(PodScope::covers);
  }

  /** For Deployments. */
  @Singleton
  public static final class Deployments extends Prescan<Deployment> {
    Deployments(Planner planner, Namespaces namespaces) {
      super(
          Deployment.class,
          each -> Optional.ofNullable(each.getSpec()).map(spec -> spec.getTemplate()),
          planner,
          namespaces);
    }
  }

  /** For StatefulSets. */
  @Singleton
  public static final class StatefulSets extends Prescan<StatefulSet> {
    StatefulSets(Planner planner, Namespaces namespaces) {
      super(
          StatefulSet.class,
          each -> Optional.ofNullable(each.getSpec()).map(spec -> spec.getTemplate()),
          planner,
          namespaces);
    }
  }

  /** For CronJobs. */
  @Singleton
  public static final class CronJobs extends Prescan<CronJob> {
    CronJobs(Planner planner, Namespaces namespaces) {
      super(
          CronJob.class,
          each ->
              Optional.ofNullable(each.getSpec())
                  .map(spec -> spec.getJobTemplate().getSpec().getTemplate()),
          planner,
          namespaces);
    }
  }
}
