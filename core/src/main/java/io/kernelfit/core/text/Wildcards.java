package io.kernelfit.core.text;

import java.util.function.IntPredicate;

/** Matches a sequence against a pattern with stars, going back to the last star only. */
final class Wildcards {

  /** Whether an element of the pattern accepts an element of the input. */
  interface Step {
    boolean accepts(int patternIndex, int inputIndex);
  }

  private Wildcards() {}

  static boolean match(int patternLength, int inputLength, IntPredicate star, Step step) {
    int p = 0;
    int i = 0;
    int afterStar = -1;
    int resume = 0;
    while (i < inputLength) {
      if (p < patternLength && star.test(p)) {
        afterStar = ++p;
        resume = i;
      } else if (p < patternLength && step.accepts(p, i)) {
        p++;
        i++;
      } else if (afterStar >= 0) {
        p = afterStar;
        i = ++resume;
      } else {
        return false;
      }
    }
    while (p < patternLength && star.test(p)) {
      p++;
    }
    return p == patternLength;
  }
}
