package io.kernelfit.scanner.registry;

import java.util.List;

/** Lets the fuzzer reach a parser that is private to its package. */
public final class ChallengeParser {
  private ChallengeParser() {}

  public static void parse(String header) {
    Challenge.parse(List.of(header));
  }
}
