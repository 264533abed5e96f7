package io.kernelfit.agent.checks;

import java.util.Locale;

/** A fault that the basic kernel is made to commit, to show that it is caught on a real GPU. */
public enum Drill {
  NONE,
  ILLEGAL_ADDRESS,
  WRONG_RESULT,
  REFUSED_LAUNCH,
  HANG;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
