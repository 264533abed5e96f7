package io.kernelfit.agent.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.kernelfit.agent.state.NodeState;
import io.kernelfit.api.node.Driver;
import io.kernelfit.api.node.Due;
import io.kernelfit.api.node.Fault;
import io.kernelfit.api.node.GpuInfo;
import io.kernelfit.api.node.GpuStatus;
import io.kernelfit.api.node.NodeApi;
import io.kernelfit.api.node.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DesiredNodeTest {
  private static final Instant CREATED = Instant.parse("2026-01-01T00:00:00Z");
  private static final Fault NO_DRIVER = new Fault(Reason.NO_DRIVER, "none");
  private static final List<GpuStatus> UNTRIED =
      List.of(
          new GpuStatus(
              new GpuInfo("a", 0, "L4", "8.9", "datacenter", 1, null),
              null,
              Due.FIRST_RUN,
              null,
              null,
              0));

  /** As an autoscaler makes it. */
  private final Node node =
      new NodeBuilder()
          .withNewMetadata()
          .withUid("u")
          .withResourceVersion("7")
          .withCreationTimestamp(CREATED.toString())
          .addToLabels("kernelfit.io/sm", "89")
          .endMetadata()
          .withNewSpec()
          .withTaints(new Taint("NoSchedule", NodeApi.STARTUP_TAINT, null, null))
          .endSpec()
          .build();

  @Test
  void aPendingNodeKeepsItsStartupTaintUntilTheDeadline() {
    NodeState pending = state(UNTRIED, null, null);

    assertThat(patch(pending, "", 14)).doesNotContainKey("spec");
    assertThat(patch(pending, "", 16)).containsEntry("spec", Map.of("taints", List.of()));
    assertThat(patch(pending, "", 16).get("metadata").toString()).contains("resourceVersion=7");
  }

  @Test
  void stampedLabelsStayWhileANewNodeWaitsForItsDriver() {
    NodeState waiting = state(List.of(), NO_DRIVER, null);

    assertThat(patch(waiting, "", 14)).isEmpty();
    assertThat(patch(waiting, "", 16).toString())
        .contains("kernelfit.io/sm=null", "validated=false")
        .doesNotContain(NodeApi.FAILURE_TAINT);
  }

  @Test
  void theBreakerHoldsOnlyItsOwnReasonOnANodeThatOncePassed() {
    NodeState lostDriver = state(UNTRIED, NO_DRIVER, CREATED.toString());

    assertThat(patch(lostDriver, "NoDriver", 99).toString())
        .contains("validated=pending", "cuda-arch=8.9")
        .doesNotContain(NodeApi.FAILURE_TAINT);
    assertThat(patch(lostDriver, "Hang", 99).toString())
        .contains("validated=false", NodeApi.FAILURE_TAINT);
    assertThat(patch(state(UNTRIED, NO_DRIVER, null), "NoDriver", 99).toString())
        .contains("validated=false");
  }

  private static NodeState state(List<GpuStatus> gpus, Fault fault, String lastPassed) {
    return new NodeState(new Driver("580.1", "13.0"), gpus, fault, "", "", lastPassed);
  }

  private Map<String, Object> patch(NodeState state, String breaker, int minutesOld) {
    TaintPolicy policy = new TaintPolicy(true, Duration.ofMinutes(15));
    return new DesiredNode(node, state, breaker, policy, CREATED.plusSeconds(60L * minutesOld))
        .patch();
  }
}
