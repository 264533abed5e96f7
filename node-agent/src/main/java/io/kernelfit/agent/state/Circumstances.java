package io.kernelfit.agent.state;

import java.time.Instant;
import java.util.Set;

/**
 * What may call for validation, beside the GPUs themselves.
 *
 * @param request the value of the Node's revalidate annotation
 * @param xids the GPUs that reported a hardware XID since the last look; "" stands for all
 */
public record Circumstances(
    Instant now, String bootId, String request, Set<String> xids, boolean afterMaintenance) {

  /** With nothing special about them. */
  public static Circumstances plain(String bootId) {
    return new Circumstances(Instant.now(), bootId, "", Set.of(), false);
  }
}
