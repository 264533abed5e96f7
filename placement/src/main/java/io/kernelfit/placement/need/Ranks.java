package io.kernelfit.placement.need;

import io.kernelfit.core.fit.Verdict;

/** The order in which verdicts are preferred. */
public final class Ranks {
  private Ranks() {}

  /** Lower is better. */
  public static int of(Verdict verdict) {
    return switch (verdict) {
      case NATIVE -> 0;
      case JIT -> 1;
      case PARTIAL -> 2;
      case UNKNOWN -> 3;
      case INCOMPATIBLE -> 4;
    };
  }
}
