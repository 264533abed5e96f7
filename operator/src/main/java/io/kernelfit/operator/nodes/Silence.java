package io.kernelfit.operator.nodes;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.kernelfit.api.node.GpuNode;
import io.kernelfit.api.node.NodeApi;
import io.kernelfit.api.node.Phase;
import io.kernelfit.api.node.Reason;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.placement.labels.LabelKeys;
import io.kernelfit.placement.labels.NodeProfile.Validation;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Withdraws a silent agent's word. Its node goes on getting work, so an outage of all agents takes
 * nothing out of service; one that had failed stays failed.
 */
@Singleton
final class Silence {
  private static final Logger LOG = LoggerFactory.getLogger(Silence.class);

  private static final String MESSAGE =
      "the node's agent has stopped reporting; its labels are the last known";

  private final KubernetesClient client;
  private final MeterRegistry metrics;

  Silence(KubernetesClient client, MeterRegistry metrics) {
    this.client = client;
    this.metrics = metrics;
  }

  void record(String name, Lease lease) {
    Node node = client.nodes().withName(name).get();
    GpuNode detail = client.resources(GpuNode.class).withName(name).get();
    if (node == null) {
      // The garbage collector does this at once, unless the Node was deleted with --cascade=orphan.
      client.resources(GpuNode.class).withName(name).delete();
      client.resource(lease).delete();
      return;
    }
    // The GPU Operator may evict the agent for maintenance, and its successor must still know that.
    Phase phase = detail == null || detail.getStatus() == null ? null : detail.getStatus().phase();
    if (phase == Phase.VALIDATED || phase == Phase.PENDING) {
      Object status =
          Map.of("phase", Phase.UNKNOWN, "reason", Reason.AGENT_SILENT, "message", MESSAGE);
      client
          .resources(GpuNode.class)
          .withName(name)
          .subresource("status")
          .patch(PatchContext.of(PatchType.JSON_MERGE), Json.text(Map.of("status", status)));
    }
    if (Validation.TRUE
        .toString()
        .equals(node.getMetadata().getLabels().get(LabelKeys.VALIDATED))) {
      withdrawPass(node);
    }
    LOG.warn("The agent of {} has stopped reporting", name);
    metrics.counter("kernelfit.agent.silences").increment();
  }

  /** The status subresource takes labels too, so both change in one write. */
  private void withdrawPass(Node node) {
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    NodeCondition condition =
        new NodeCondition(
            now, now, MESSAGE, Reason.AGENT_SILENT.toString(), "Unknown", NodeApi.CONDITION);
    ObjectNode patch = Json.tree(Map.of("status", Map.of("conditions", List.of(condition))));
    patch
        .putObject("metadata")
        .put("resourceVersion", node.getMetadata().getResourceVersion())
        .putObject("labels")
        .put(LabelKeys.VALIDATED, Validation.PENDING.toString());
    client
        .resource(node)
        .subresource("status")
        .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), patch.toString());
  }
}
