package io.kernelfit.agent.publish;

import io.kernelfit.agent.state.NodeState;
import io.kernelfit.agent.state.Standing;
import io.kernelfit.api.node.Phase;
import io.kernelfit.api.node.Reason;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the agent has to say.
 *
 * @param maintenance why it keeps off the GPUs, if it does
 * @param graceUntil until when a missing driver is still put down to maintenance
 */
public record Report(NodeState state, @Nullable String maintenance, @Nullable Instant graceUntil) {

  public static Report of(NodeState state) {
    return new Report(state, null, null);
  }

  /** For people. Labels and taints follow the state alone, so maintenance never changes them. */
  public Standing headline() {
    return maintenance == null
        ? Standing.of(state)
        : new Standing(Phase.MAINTENANCE, Reason.MAINTENANCE, maintenance);
  }
}
