package io.kernelfit.core.fit;

/** Whether a workload runs on a device. */
public enum Verdict {
  /** Machine code for this GPU. */
  NATIVE("Native"),
  /** Runs after PTX or SPIR-V is compiled for it. */
  JIT("Jit"),
  /** The main code runs; a named optional part does not. */
  PARTIAL("Partial"),
  /** Required code would not load. */
  INCOMPATIBLE("Incompatible"),
  /** No precompiled GPU code, or none that can be judged. */
  UNKNOWN("Unknown");

  private final String text;

  Verdict(String text) {
    this.text = text;
  }

  @Override
  public String toString() {
    return text;
  }
}
