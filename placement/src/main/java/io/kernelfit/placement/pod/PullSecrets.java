package io.kernelfit.placement.pod;

import io.fabric8.kubernetes.api.model.Secret;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/** Secrets that hold registry credentials. */
public final class PullSecrets {
  private static final Map<String, String> KEYS =
      Map.of(
          "kubernetes.io/dockerconfigjson",
          ".dockerconfigjson",
          "kubernetes.io/dockercfg",
          ".dockercfg");

  private PullSecrets() {}

  /** As for the kubelet, a Secret of another type gives nothing. */
  public static Optional<byte[]> content(Secret secret) {
    return Optional.ofNullable(secret.getType())
        .map(KEYS::get)
        .map(key -> secret.getData().get(key))
        .map(Base64.getDecoder()::decode);
  }
}
