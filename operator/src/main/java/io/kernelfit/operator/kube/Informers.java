package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The watches that fill caches which several reconcilers share. They are filled before any runs.
 */
@Singleton
public final class Informers {
  private static final Logger LOG = LoggerFactory.getLogger(Informers.class);
  private static final long PAGE = 500;

  private final List<SharedIndexInformer<?>> informers = new CopyOnWriteArrayList<>();

  public <T extends HasMetadata> void add(Informable<T> source, CompactStore<T> store) {
    SharedIndexInformer<T> informer =
        source
            .withLimit(PAGE)
            .runnableInformer(0)
            .itemStore(store)
            .exceptionHandler((started, problem) -> {
              LOG.warn("A watch failed: {}", problem.toString());
              return started;
            });
    informers.add(informer);
  }

  public void start() {
    informers.stream()
        .map(informer -> informer.start().toCompletableFuture())
        .toList()
        .forEach(CompletableFuture::join);
  }

  public boolean running() {
    return informers.stream().allMatch(SharedIndexInformer::isRunning);
  }

  @PreDestroy
  void stop() {
    informers.forEach(SharedIndexInformer::stop);
  }
}
