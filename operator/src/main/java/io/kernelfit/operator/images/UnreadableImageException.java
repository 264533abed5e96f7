package io.kernelfit.operator.images;

import org.jspecify.annotations.Nullable;

/** An image could not be resolved or scanned. */
final class UnreadableImageException extends Exception {
  private final String reason;
  private final boolean outage;

  UnreadableImageException(
      String reason, boolean outage, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
    this.outage = outage;
  }

  String reason() {
    return reason;
  }

  boolean outage() {
    return outage;
  }
}
