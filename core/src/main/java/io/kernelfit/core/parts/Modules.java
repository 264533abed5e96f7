package io.kernelfit.core.parts;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Questions about a file's modules that do not depend on the GPU. */
public final class Modules {
  static final String REGISTERED = ".nv_fatbin";
  private static final String RELOCATABLE = "__nv_relfatbin";

  private Modules() {}

  /**
   * The modules that the driver may be asked to load, in link order: no stubs, and no bare LTO IR.
   */
  public static List<GpuModule> loadable(GpuFile file) {
    List<GpuModule> all =
        file.modules().stream()
            .filter(module -> module.kernels() && targets(module).findAny().isPresent())
            .sorted(Comparator.comparingInt(GpuModule::position))
            .toList();
    List<GpuModule> linked =
        all.stream().filter(module -> !module.section().equals(RELOCATABLE)).toList();
    return linked.isEmpty() ? all : linked;
  }

  /** Its cubins' and PTX's targets. */
  public static Stream<Target> targets(GpuModule module) {
    return module.code().stream()
        .map(Code::target)
        .filter(target -> target.form() != Target.Form.LTO);
  }

  /** One unit for each set of modules that the rules cannot tell apart. */
  static List<Unit> units(
      GpuFile file, List<GpuModule> modules, Function<GpuModule, Unit.Need> need) {
    List<GpuModule> relocatable =
        file.modules().stream()
            .filter(module ->
                module.section().equals(RELOCATABLE) && targets(module).findAny().isPresent())
            .map(module -> bare(module, 1))
            .distinct()
            .toList();
    Map<Unit, Integer> counts = new LinkedHashMap<>();
    for (GpuModule module : modules) {
      counts.merge(
          new Unit(bare(module, 1), linkedFrom(module, relocatable), need.apply(module)),
          module.count(),
          Integer::sum);
    }
    return counts.entrySet().stream()
        .map(unit ->
            new Unit(
                bare(unit.getKey().module(), unit.getValue()),
                unit.getKey().fallback(),
                unit.getKey().need()))
        .toList();
  }

  static long count(Collection<GpuModule> modules) {
    return modules.stream().mapToLong(GpuModule::count).sum();
  }

  static NavigableSet<ComputeCapability> capabilities(GpuModule module) {
    return targets(module).map(Target::capability).collect(Collectors.toCollection(TreeSet::new));
  }

  static boolean isSpecialised(GpuModule module) {
    return targets(module).allMatch(target -> target.scope() != Target.Scope.GENERAL);
  }

  /** A linked module has no PTX, and only cubins that the relocatable ones have too. */
  private static List<GpuModule> linkedFrom(GpuModule module, List<GpuModule> relocatable) {
    if (relocatable.isEmpty()
        || !module.section().equals(REGISTERED)
        || targets(module).anyMatch(target -> target.form() == Target.Form.PTX)) {
      return List.of();
    }
    Set<ComputeCapability> offered =
        relocatable.stream()
            .flatMap(source -> capabilities(source).stream())
            .collect(Collectors.toSet());
    return offered.containsAll(capabilities(module)) ? relocatable : List.of();
  }

  private static GpuModule bare(GpuModule module, int count) {
    return new GpuModule(
        module.packaging(),
        "",
        module.code(),
        true,
        count,
        0,
        "",
        module.siblings(),
        module.toolkit());
  }
}
