package io.kernelfit.core.parts;

import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Outcome.Gap;
import java.util.List;

/**
 * Builds of the same code, of which the program takes one that works.
 *
 * @param sure false for programs, among which a script or a person chooses, perhaps wrongly
 */
record OneFile(List<FileCode> builds, boolean sure) implements Body {

  @Override
  public Outcome on(Loader loader) {
    List<Outcome> outcomes = builds.stream().map(build -> build.on(loader)).toList();
    Outcome best = outcomes.getFirst();
    Outcome worst = best;
    for (Outcome outcome : outcomes) {
      best = best.isWorseThan(outcome) ? outcome : best;
      worst = outcome.isWorseThan(worst) ? outcome : worst;
    }
    return !sure && worst.gap() == Gap.FATAL && best.gap() != Gap.FATAL
        ? best.and(worst.with(Gap.UNDECIDED))
        : best;
  }

  @Override
  public List<GpuFile> files() {
    return builds.stream().map(FileCode::file).toList();
  }

  @Override
  public List<GpuModule> ownModules() {
    return builds.stream().flatMap(build -> build.ownModules().stream()).toList();
  }
}
