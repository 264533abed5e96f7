package io.kernelfit.operator.images;

import java.time.Instant;

/** How far reading an image has got. */
public sealed interface Lookup {

  /** Whoever asked is woken when it ends. */
  record Pending() implements Lookup {}

  /** It was read. */
  record Found(ImageRecord record) implements Lookup {}

  /**
   * It could not be read. Asking again after {@code retryAt} tries again.
   *
   * @param reason for a condition, such as {@code ImageNotFound}
   * @param outage whether the registry failed to answer, as opposed to saying no
   */
  record Failed(String reason, String message, boolean outage, Instant retryAt) implements Lookup {}
}
