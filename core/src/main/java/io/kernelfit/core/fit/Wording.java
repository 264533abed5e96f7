package io.kernelfit.core.fit;

import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.load.CudaLoader;
import io.kernelfit.core.load.HipLoader;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Component;
import io.kernelfit.core.parts.Modules;
import io.kernelfit.core.parts.Outcome;
import java.util.List;
import java.util.stream.Collectors;

/** One clause for what one component does on a device, and one for what would mend it. */
sealed interface Wording permits CudaWording, HipWording {
  static Wording of(Component component, Outcome outcome, Loader loader) {
    return switch (loader) {
      case CudaLoader cuda -> new CudaWording(component, outcome, cuda);
      case HipLoader hip -> new HipWording(component, outcome, hip);
    };
  }

  String fact();

  String fix();

  /** What the deciding module has; it says so where the file's other modules have more. */
  static String built(Component component, GpuModule module) {
    List<Target> targets = Modules.targets(module).distinct().sorted().toList();
    boolean whole =
        component.body().ownModules().stream()
            .flatMap(Modules::targets)
            .allMatch(targets::contains);
    return (whole ? "" : "modules with ") + list(targets);
  }

  static String list(List<Target> targets) {
    return targets.stream().limit(24).map(Target::toString).collect(Collectors.joining(", "));
  }
}
