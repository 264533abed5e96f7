package io.kernelfit.operator.plan;

import io.kernelfit.core.text.SafeText;
import java.time.Duration;
import java.time.Instant;

/** What the planner says to a {@link Question}. */
public sealed interface Answer permits Plan, Answer.Waiting, Answer.Blocked, Answer.NoGpu {

  /** An image is being read. */
  record Waiting(String message) implements Answer {}

  /** An image, a claim or an option cannot be read. Ask again at {@code retryAt}. */
  record Blocked(String reason, String message, Instant retryAt) implements Answer {
    public static final String INVALID_OPTIONS = "InvalidOptions";

    public static Blocked invalid(IllegalArgumentException problem) {
      return new Blocked(
          INVALID_OPTIONS,
          SafeText.line(String.valueOf(problem.getMessage()), 800),
          Instant.now().plus(Duration.ofHours(1)));
    }
  }

  /** No container gets a GPU that we can judge, so there is nothing to add. */
  record NoGpu() implements Answer {}
}
