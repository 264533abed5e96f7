package io.kernelfit.operator;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.kernelfit.operator.kube.Informers;
import io.kernelfit.operator.kube.Tuned;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.quarkus.arc.All;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs every {@link Reconciler} bean. All replicas fill their caches, and only the leader acts. */
@Singleton
public final class Controllers {
  private static final Logger LOG = LoggerFactory.getLogger(Controllers.class);
  private static final int THREADS = 32;
  private static final long PAGE = 500;

  private final Operator operator;
  private final Informers informers;
  private final AtomicInteger leading = new AtomicInteger();
  private volatile boolean started;

  Controllers(
      KubernetesClient client,
      Settings settings,
      Informers informers,
      MeterRegistry metrics,
      @All List<Reconciler<?>> reconcilers) {
    this.informers = informers;
    Gauge.builder("kernelfit.leader", leading::get).register(metrics);
    operator =
        new Operator(service ->
            service
                .withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withConcurrentReconciliationThreads(THREADS)
                .withCacheSyncTimeout(Duration.ofMinutes(10))
                .withLeaderElectionConfiguration(
                    LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(
                            settings.name() + "-operator")
                        .withLeaseNamespace(settings.namespace())
                        .withLeaseDuration(Duration.ofSeconds(20))
                        .withRenewDeadline(Duration.ofSeconds(15))
                        .withRetryPeriod(Duration.ofSeconds(2))
                        .withLeaderCallbacks(
                            new LeaderCallbacks(
                                () -> leading.set(1), () -> leading.set(0), _ -> {}))
                        .build()));
    reconcilers.forEach(reconciler -> register(reconciler));
  }

  @SuppressWarnings("unchecked") // A reconciler is tuned for its own resource.
  private <P extends HasMetadata> void register(Reconciler<P> reconciler) {
    Tuned<P> tuned = reconciler instanceof Tuned<?> own ? (Tuned<P>) own : _ -> {};
    if (!tuned.enabled()) {
      return;
    }
    operator.register(
        reconciler,
        controller -> {
          // Never give up: a pod may be gated, or a job half relocated.
          controller.withRetry(
              new GenericRetry().setInitialInterval(500).setMaxInterval(30_000).setMaxAttempts(-1));
          controller.withInformerListLimit(PAGE);
          tuned.tune(controller);
        });
  }

  void start() {
    informers.start();
    operator.start();
    started = true;
    LOG.info("Caches are filled");
  }

  boolean started() {
    return started;
  }

  /** False once a watch has stopped for good, which only a restart mends. */
  boolean alive() {
    return !started || informers.running();
  }

  @PreDestroy
  void stop() {
    operator.stop();
  }
}
