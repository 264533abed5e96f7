package io.kernelfit.placement.need;

import io.kernelfit.api.job.GpuOptions;
import io.kernelfit.core.fit.Judge;
import io.kernelfit.core.fit.Workload;
import io.kernelfit.core.text.Glob;

/** Checks {@code spec.gpu} before any image is read. */
public final class Options {
  private Options() {}

  /**
   * Parses every option.
   *
   * @throws IllegalArgumentException naming the first that cannot be read
   */
  public static void check(GpuOptions options) {
    var _ = Limits.of(options);
    if (options.builtFor != null) {
      var _ =
          Limits.parse(
              "builtFor", options.builtFor, list -> Judge.declared(list, null, Workload.PLAIN));
    }
    for (String glob : options.ignore) {
      var _ = Limits.parse("ignore", glob, Glob::parse);
    }
    for (String name : options.require) {
      var _ = Limits.parse("require", name, Glob::parse);
    }
  }
}
