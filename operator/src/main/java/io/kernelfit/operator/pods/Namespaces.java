package io.kernelfit.operator.pods;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.kernelfit.api.Api;
import io.kernelfit.operator.Settings;
import io.kernelfit.operator.kube.CompactStore;
import io.kernelfit.operator.kube.Informers;
import io.kernelfit.operator.kube.Wakeups;
import jakarta.inject.Singleton;

/** Which namespaces have asked for placement, or for an audit. */
@Singleton
final class Namespaces {

  /** The value of a namespace's label. */
  enum Mode {
    OFF,
    AUDIT,
    ENABLED
  }

  private final CompactStore<Namespace> store =
      new CompactStore<>(Namespace.class, _ -> true, _ -> "");
  private final Settings.Pods settings;

  Namespaces(KubernetesClient client, Informers informers, Settings settings) {
    this.settings = settings.pods();
    informers.add(client.namespaces().withLabel(Api.PLACEMENT), store);
  }

  Mode mode(String name) {
    Namespace namespace =
        settings.enabled() && !settings.excludedNamespaces().contains(name)
            ? store.get(name)
            : null;
    return switch (namespace == null
        ? ""
        : namespace.getMetadata().getLabels().getOrDefault(Api.PLACEMENT, "")) {
      case "enabled" -> Mode.ENABLED;
      case "audit" -> Mode.AUDIT;
      default -> Mode.OFF;
    };
  }

  /** Wakes a store's objects when their namespace gets the label. */
  <T extends HasMetadata> void wakeOnChange(CompactStore<T> objects, Wakeups<T> wakeups) {
    store.listen((namespace, _) ->
        objects
            .inNamespace(namespace.getMetadata().getName())
            .forEach(object -> wakeups.of(object).run()));
  }
}
