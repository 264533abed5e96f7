package io.kernelfit.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.util.function.Consumer;

/** Lists objects a page at a time, so that a large cluster is never in memory at once. */
public final class Pages {
  private static final long SIZE = 500;

  private Pages() {}

  public static <T extends HasMetadata> void forEach(
      Listable<? extends KubernetesResourceList<T>> objects, Consumer<T> action) {
    String next = null;
    do {
      KubernetesResourceList<T> page =
          objects.list(new ListOptionsBuilder().withLimit(SIZE).withContinue(next).build());
      page.getItems().forEach(action);
      next = page.getMetadata().getContinue();
    } while (next != null && !next.isEmpty());
  }
}
