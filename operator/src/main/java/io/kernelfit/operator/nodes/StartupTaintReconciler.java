package io.kernelfit.operator.nodes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.kernelfit.api.node.NodeApi;
import io.kernelfit.operator.Settings;
import io.kernelfit.operator.kube.CompactStore;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.kube.Tuned;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lifts the startup taint at its deadline, also from a node whose agent never came to run. */
@Singleton
public final class StartupTaintReconciler implements Reconciler<Node>, Tuned<Node> {
  private static final Logger LOG = LoggerFactory.getLogger(StartupTaintReconciler.class);

  private final Settings settings;

  StartupTaintReconciler(Settings settings) {
    this.settings = settings;
  }

  @Override
  public void tune(ControllerConfigurationOverrider<Node> controller) {
    controller
        .withGenerationAware(false)
        .withItemStore(new CompactStore<>(Node.class, StartupTaintReconciler::tainted, _ -> ""))
        .withGenericFilter(StartupTaintReconciler::tainted);
  }

  @Override
  public UpdateControl<Node> reconcile(Node node, Context<Node> context) {
    if (!tainted(node)) {
      return UpdateControl.noUpdate();
    }
    Instant deadline = Times.created(node).plus(settings.agents().startupTaintDeadline());
    if (deadline.isAfter(Instant.now())) {
      return UpdateControl.<Node>noUpdate().rescheduleAfter(Times.until(deadline));
    }
    List<Taint> others =
        node.getSpec().getTaints().stream().filter(taint -> !isStartup(taint)).toList();
    ObjectNode patch = Json.tree(Map.of("spec", Map.of("taints", others)));
    patch.putObject("metadata").put("resourceVersion", node.getMetadata().getResourceVersion());
    context
        .getClient()
        .resource(node)
        .patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
    LOG.warn(
        "Lifted {} from {} at its deadline", NodeApi.STARTUP_TAINT, node.getMetadata().getName());
    return UpdateControl.noUpdate();
  }

  private static boolean tainted(Node node) {
    return node.getSpec() != null
        && node.getSpec().getTaints().stream().anyMatch(StartupTaintReconciler::isStartup);
  }

  private static boolean isStartup(Taint taint) {
    return taint.getKey().equals(NodeApi.STARTUP_TAINT);
  }
}
