package io.kernelfit.cli.cluster;

import io.fabric8.kubernetes.api.model.Duration;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** kubectl's flags for reaching a cluster. */
public final class KubeOptions {
  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "As for kubectl, like all that follow.")
  private @Nullable String namespace;

  @Option(names = "--kubeconfig", paramLabel = "FILE")
  private @Nullable String kubeconfig;

  @Option(names = "--context", paramLabel = "NAME")
  private @Nullable String context;

  @Option(names = "--cluster", paramLabel = "NAME")
  private @Nullable String cluster;

  @Option(names = "--user", paramLabel = "NAME")
  private @Nullable String user;

  @Option(
      names = {"-s", "--server"},
      paramLabel = "URL")
  private @Nullable String server;

  @Option(names = "--token", paramLabel = "TOKEN")
  private @Nullable String token;

  @Option(names = "--as", paramLabel = "USER")
  private @Nullable String as;

  @Option(names = "--as-group", paramLabel = "GROUP")
  private List<String> asGroups = new ArrayList<>();

  @Option(names = "--certificate-authority", paramLabel = "FILE")
  private @Nullable String authority;

  @Option(names = "--client-certificate", paramLabel = "FILE")
  private @Nullable String certificate;

  @Option(names = "--client-key", paramLabel = "FILE")
  private @Nullable String key;

  @Option(names = "--insecure-skip-tls-verify")
  private boolean insecure;

  @Option(names = "--request-timeout", paramLabel = "DURATION")
  private String timeout = "60s";

  /** The namespace that was named on the command line. */
  public Optional<String> namespace() {
    return Optional.ofNullable(namespace);
  }

  /** A client whose namespace is the flag's, or else the context's, or else {@code default}. */
  public KubernetesClient connect(Map<String, String> env) {
    Config config = load(env);
    config.setNamespace(
        namespace().or(() -> Optional.ofNullable(config.getNamespace())).orElse("default"));
    Optional.ofNullable(server)
        .ifPresent(url ->
            config.setMasterUrl(
                (url.contains("://") ? "" : "https://") + url.replaceFirst("/*$", "/")));
    Optional.ofNullable(token).ifPresent(config::setOauthToken);
    Optional.ofNullable(as).ifPresent(config::setImpersonateUsername);
    config.setImpersonateGroups(asGroups.toArray(String[]::new));
    if (authority != null) {
      config.setCaCertData(null);
      config.setCaCertFile(authority);
    }
    if (certificate != null && key != null) {
      config.setClientCertData(null);
      config.setClientKeyData(null);
      config.setClientCertFile(certificate);
      config.setClientKeyFile(key);
      config.setClientKeyAlgo(Config.getKeyAlgorithm(key, null));
    }
    if (insecure) {
      config.setTrustCerts(true);
      config.setDisableHostnameVerification(true);
    }
    config.setRequestTimeout(timeoutMillis());
    config.setRequestRetryBackoffLimit(2);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  private Config load(Map<String, String> env) {
    if (kubeconfig != null && !new File(kubeconfig).isFile()) {
      throw new IllegalArgumentException("--kubeconfig " + kubeconfig + " is not a file");
    }
    String paths =
        Stream.of(kubeconfig, env.get("KUBECONFIG"), env.getOrDefault("HOME", "") + "/.kube/config")
            .flatMap(Stream::ofNullable)
            .map(String::valueOf)
            .filter(each -> !each.isEmpty())
            .findFirst()
            .orElseThrow();
    var files =
        Stream.of(paths.split(":", -1))
            .map(File::new)
            .filter(file -> file.isFile() && file.length() > 0)
            .map(KubeConfigUtils::parseConfig)
            .toList();
    if (files.isEmpty() && server == null) {
      if (!env.containsKey("KUBERNETES_SERVICE_HOST")) {
        throw new IllegalArgumentException("there is no kubeconfig at " + paths);
      }
      return Config.autoConfigure(null);
    }
    String name =
        context != null
            ? context
            : files.stream()
                .map(file -> Objects.toString(file.getCurrentContext(), ""))
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("");
    List<NamedContext> chosen =
        files.stream()
            .flatMap(file -> file.getContexts().stream())
            .filter(each -> name.equals(each.getName()))
            .toList();
    if (chosen.isEmpty() && (context != null || server == null)) {
      throw new IllegalArgumentException(
          name.isEmpty()
              ? paths + " has no current context; give --context"
              : paths + " has no context named " + name);
    }
    for (NamedContext each : chosen) {
      Optional.ofNullable(cluster).ifPresent(each.getContext()::setCluster);
      Optional.ofNullable(user).ifPresent(each.getContext()::setUser);
    }
    boolean knownCluster =
        chosen.isEmpty()
            || files.stream()
                .flatMap(file -> file.getClusters().stream())
                .anyMatch(
                    each -> each.getName().equals(chosen.getFirst().getContext().getCluster()));
    if (!knownCluster && server == null) {
      throw new IllegalArgumentException(
          paths + " has no cluster named " + chosen.getFirst().getContext().getCluster());
    }
    Config config = Config.empty();
    KubeConfigUtils.merge(
        config, name, files.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
    return config;
  }

  private int timeoutMillis() {
    try {
      return (int)
          Duration.parse(timeout.matches("[0-9]+") ? timeout + "s" : timeout)
              .getDuration()
              .toMillis();
    } catch (ParseException e) {
      throw new IllegalArgumentException(
          "--request-timeout " + timeout + " is not a duration such as 30s", e);
    }
  }
}
