package io.kernelfit.operator;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.kernelfit.api.GatedPods;
import io.kernelfit.api.Leftovers;
import io.kernelfit.operator.webhook.WebhookServer;
import io.kernelfit.placement.labels.NodeLabels;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;
import jakarta.enterprise.inject.Instance;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the operator, or with {@code uninstall} takes its gates and taints out of the cluster and
 * exits.
 */
@QuarkusMain
public final class Main implements QuarkusApplication {
  private static final Logger LOG = LoggerFactory.getLogger(Main.class);

  private final KubernetesClient client;
  private final Instance<Controllers> controllers;
  private final Instance<WebhookServer> webhook;

  Main(
      KubernetesClient client, Instance<Controllers> controllers, Instance<WebhookServer> webhook) {
    this.client = client;
    this.controllers = controllers;
    this.webhook = webhook;
  }

  @Override
  public int run(String... args) {
    if (List.of(args).equals(List.of("uninstall"))) {
      return uninstall();
    }
    if (args.length > 0) {
      LOG.error("Unknown arguments {}; the only command is `uninstall`", List.of(args));
      return 2;
    }
    controllers.get().start();
    webhook.get().start();
    Quarkus.waitForExit();
    return 0;
  }

  private int uninstall() {
    List<String> problems = GatedPods.releaseAll(client, null, pod -> LOG.info("Released {}", pod));
    problems.forEach(LOG::error);
    List<String> work = Leftovers.workThatNeedsLabels(client);
    if (!work.isEmpty()) {
      LOG.info(
          "The node labels stay for {} unfinished pods and Jobs; `kubectl kernelfit cleanup` removes them later",
          work.size());
    }
    Leftovers.onNodes(client, key -> work.isEmpty() && NodeLabels.isOurs(key), true)
        .forEach(line -> LOG.info("Cleaned {}", line));
    return problems.isEmpty() ? 0 : 1;
  }
}
