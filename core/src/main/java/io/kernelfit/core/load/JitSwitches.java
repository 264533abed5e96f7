package io.kernelfit.core.load;

import java.util.Map;

/**
 * The variables with which a process narrows what the driver may load.
 *
 * @param force a fatbin's cubins are passed over
 * @param disable PTX is not compiled
 */
public record JitSwitches(boolean force, boolean disable) {
  public static final JitSwitches NONE = new JitSwitches(false, false);

  public static JitSwitches of(Map<String, String> env) {
    return new JitSwitches(
        isOn(env, "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"),
        isOn(env, "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"));
  }

  /**
   * The driver reads a number as C's {@code atoi} does, and only 1 counts: neither 2 nor "true".
   */
  private static boolean isOn(Map<String, String> env, String name, String overridden) {
    return env.getOrDefault(name, env.getOrDefault(overridden, ""))
        .matches("(?s)\\s*\\+?0*1(\\D.*)?");
  }
}
