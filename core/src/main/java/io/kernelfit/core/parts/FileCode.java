package io.kernelfit.core.parts;

import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.load.Load;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Outcome.Gap;
import io.kernelfit.core.parts.Unit.Need;
import java.util.List;
import java.util.function.Predicate;

/** One file, each of whose modules must load unless its {@link Need} excuses it. */
record FileCode(GpuFile file, List<Unit> units) implements Body {

  @Override
  public Outcome on(Loader loader) {
    if (!loader.starts(file.runtime())) {
      return Outcome.of(file, null, Load.RUNTIME_TOO_NEW);
    }
    List<Load> loads = units.stream().map(unit -> unit.load(loader)).toList();
    boolean anyNative = loads.contains(Load.NATIVE);
    boolean anyRuns = anyNative || loads.contains(Load.JIT);
    Outcome all = null;
    for (int i = 0; i < units.size(); i++) {
      Unit unit = units.get(i);
      Load load = loads.get(i);
      Outcome one = Outcome.of(file, unit.module(), load);
      if (load == Load.JIT) {
        boolean spare = anyNative && (unit.need() == Need.CHOSEN || unit.need() == Need.UNDECIDED);
        one =
            spare || hasSibling(unit, loads, loader, other -> other == Load.NATIVE)
                ? one.withoutJit()
                : one;
      } else if (!load.runs()) {
        Gap gap =
            hasSibling(unit, loads, loader, Load::runs) ? Gap.NONE : gap(unit, loader, anyRuns);
        if (gap == Gap.NONE) {
          continue;
        }
        one = one.with(gap);
      }
      all = all == null ? one : all.and(one);
    }
    return all == null ? Outcome.of(file, null, Load.NATIVE) : all;
  }

  @Override
  public List<GpuFile> files() {
    return List.of(file);
  }

  @Override
  public List<GpuModule> ownModules() {
    List<GpuModule> own =
        units.stream()
            .filter(unit -> unit.need() != Need.CHOSEN && unit.need() != Need.UNDECIDED)
            .map(Unit::module)
            .toList();
    return own.isEmpty() ? units.stream().map(Unit::module).toList() : own;
  }

  private static Gap gap(Unit unit, Loader loader, boolean anyRuns) {
    return switch (unit.need()) {
      case REQUIRED -> Gap.FATAL;
      case SPECIALISED -> Gap.OPTIONAL;
      case RAISES_FLOOR -> unit.startsAbove(loader) ? Gap.OPTIONAL : Gap.FATAL;
      case FROM_LOWEST_TARGET -> unit.startsAbove(loader) ? Gap.NONE : Gap.FATAL;
      case CHOSEN -> anyRuns ? Gap.NONE : Gap.FATAL;
      case UNDECIDED -> anyRuns ? Gap.UNDECIDED : Gap.FATAL;
    };
  }

  /** Whether the same kernels, in a module for another target, load as wanted. */
  private boolean hasSibling(Unit unit, List<Load> loads, Loader loader, Predicate<Load> wanted) {
    List<Target> siblings = unit.module().siblings();
    for (int i = 0; i < units.size() && !siblings.isEmpty(); i++) {
      if (wanted.test(loads.get(i))) {
        Code taken =
            loader.pick(
                units.get(i).module(),
                loads.get(i) == Load.NATIVE ? Target.Form.MACHINE : Target.Form.PORTABLE);
        if (taken != null && siblings.contains(taken.target())) {
          return true;
        }
      }
    }
    return false;
  }
}
