package io.kernelfit.operator.plan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapKeySelector;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvFromSource;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.kernelfit.operator.kube.Names;
import io.kernelfit.placement.pod.Workloads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The variables of a container that bear on GPU code, also from ConfigMaps. Secrets are not read
 * for them.
 */
@Singleton
final class ContainerEnv {

  private static final int MAX_SOURCES = 32;
  private static final int MAX_VARIABLES = 64;
  private static final int MAX_VALUE = 4096;
  private static final int CACHE_BYTES = 16 << 20;

  private final KubernetesClient client;
  private final Cache<String, Map<String, String>> configMaps =
      Caffeine.newBuilder()
          .maximumWeight(CACHE_BYTES)
          .<String, Map<String, String>>weigher((_, data) ->
              1000 + data.values().stream().mapToInt(value -> 150 + value.length()).sum())
          .expireAfterWrite(Duration.ofSeconds(5))
          .build();

  ContainerEnv(KubernetesClient client) {
    this.client = client;
  }

  Map<String, String> of(String namespace, Container container) {
    Map<String, String> env = new HashMap<>();
    for (EnvFromSource source : container.getEnvFrom().stream().limit(MAX_SOURCES).toList()) {
      if (source.getConfigMapRef() != null) {
        data(namespace, source.getConfigMapRef().getName())
            .forEach(
                (key, value) -> put(env, Objects.toString(source.getPrefix(), "") + key, value));
      }
    }
    for (EnvVar variable : container.getEnv()) {
      ConfigMapKeySelector key =
          variable.getValueFrom() == null ? null : variable.getValueFrom().getConfigMapKeyRef();
      if (key != null && Workloads.isRelevant(String.valueOf(variable.getName()))) {
        Optional.ofNullable(data(namespace, key.getName()).get(String.valueOf(key.getKey())))
            .ifPresent(value -> put(env, variable.getName(), value));
      }
    }
    env.putAll(Workloads.literalEnv(container));
    return Workloads.relevant(env);
  }

  private static void put(Map<String, String> env, String name, String value) {
    if (Workloads.isRelevant(name) && (env.size() < MAX_VARIABLES || env.containsKey(name))) {
      env.put(name, value.substring(0, Math.min(value.length(), MAX_VALUE)));
    }
  }

  private Map<String, String> data(String namespace, @Nullable String name) {
    if (!Names.isObjectName(name)) {
      return Map.of();
    }
    return configMaps.get(
        namespace + "/" + name,
        _ ->
            Optional.ofNullable(client.configMaps().inNamespace(namespace).withName(name).get())
                .map(ConfigMap::getData)
                .orElse(Map.of()));
  }
}
