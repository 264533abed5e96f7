package io.kernelfit.core.parts;

import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.parts.Unit.Need;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Which modules of a file must load, where only its bytes tell. */
final class GeneralRules {
  private static final int LARGE = 10;
  private static final int MINORITY_ONE_IN = 5;
  private static final int DISPATCHER_MODULES = 50;

  private final Catalog catalog;
  private final boolean hasGeneralCode;
  private final boolean fewRaiseTheFloor;
  private final Optional<NavigableSet<ComputeCapability>> usual;

  /** For files that were built together: one alone, or those of one Python package. */
  GeneralRules(List<GpuFile> together, Catalog catalog) {
    this.catalog = catalog;
    List<GpuModule> general =
        together.stream()
            .flatMap(file -> own(file).stream())
            .filter(module -> !Modules.isSpecialised(module))
            .toList();
    hasGeneralCode = !general.isEmpty();
    usual =
        general.stream()
            .collect(
                Collectors.groupingBy(
                    Modules::capabilities, Collectors.summingLong(GpuModule::count)))
            .entrySet()
            .stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey);
    long total = Modules.count(general);
    long raising = Modules.count(general.stream().filter(this::raisesFloor).toList());
    fewRaiseTheFloor = total >= LARGE && raising * MINORITY_ONE_IN <= total;
  }

  FileCode judge(GpuFile file) {
    List<GpuModule> modules = Modules.loadable(file);
    var own = Collections.newSetFromMap(new IdentityHashMap<GpuModule, Boolean>());
    own.addAll(own(file));
    boolean linksVendor = linksVendorStatically(file);
    Function<GpuModule, Need> need =
        module ->
            own.contains(module)
                ? needOfOwn(module)
                : linksVendor && isVendor(module) ? Need.CHOSEN : Need.UNDECIDED;
    return new FileCode(file, Modules.units(file, modules, need));
  }

  /** The name of the NVIDIA library that this file is, by its own strings and its name. */
  static Optional<String> vendorLibrary(GpuFile file) {
    String name = FileNames.base(file.path());
    return file.contains().stream()
        .filter(library -> name.startsWith("lib" + library))
        .min(String::compareTo);
  }

  /**
   * Whether a large share of many modules each serve one generation, so that it must choose among
   * them.
   */
  static boolean choosesAtRunTime(GpuFile file) {
    List<GpuModule> modules = Modules.loadable(file);
    List<GpuModule> narrow =
        modules.stream().filter(module -> lowestMajor(module) == highestMajor(module)).toList();
    return Modules.count(modules) >= DISPATCHER_MODULES
        && Modules.count(narrow) * 4 >= Modules.count(modules)
        && narrow.stream()
                .filter(module -> !Modules.isSpecialised(module))
                .map(GeneralRules::lowestMajor)
                .distinct()
                .count()
            > 1;
  }

  /**
   * The modules that are surely the file's own. The linker puts those before any static library's,
   * so they end at the first of NVIDIA's kernels.
   */
  private List<GpuModule> own(GpuFile file) {
    List<GpuModule> modules = Modules.loadable(file);
    boolean linksVendor = linksVendorStatically(file);
    if (!linksVendor && !choosesAtRunTime(file)) {
      return modules;
    }
    List<GpuModule> registered =
        modules.stream().filter(module -> module.section().equals(Modules.REGISTERED)).toList();
    if (registered.isEmpty() || (!linksVendor && file.kind() != GpuFile.Kind.EXECUTABLE)) {
      return List.of();
    }
    for (int i = 1; linksVendor && i < registered.size(); i++) {
      if (isVendor(registered.get(i))) {
        return registered.subList(0, i);
      }
    }
    return choosesAtRunTime(file) ? registered.subList(0, 1) : registered;
  }

  private Need needOfOwn(GpuModule module) {
    if (Modules.isSpecialised(module)) {
      return hasGeneralCode ? Need.SPECIALISED : Need.REQUIRED;
    }
    return fewRaiseTheFloor && raisesFloor(module) ? Need.RAISES_FLOOR : Need.REQUIRED;
  }

  private boolean raisesFloor(GpuModule module) {
    NavigableSet<ComputeCapability> targets = Modules.capabilities(module);
    return usual.isPresent()
        && targets.first().compareTo(usual.get().first()) > 0
        && targets.last().major() >= usual.get().last().major();
  }

  private boolean isVendor(GpuModule module) {
    return module.section().equals(".cask_resource") || catalog.isVendorKernel(module.family());
  }

  static boolean linksVendorStatically(GpuFile file) {
    return file.contains().stream()
        .filter(library -> !library.equals("cudart") && !library.equals("nvrtc"))
        .map(library -> "lib" + library.toLowerCase(Locale.ROOT))
        .anyMatch(library ->
            file.needed().stream()
                .noneMatch(needed -> needed.toLowerCase(Locale.ROOT).startsWith(library)));
  }

  private static int lowestMajor(GpuModule module) {
    return Modules.capabilities(module).first().major();
  }

  private static int highestMajor(GpuModule module) {
    return Modules.capabilities(module).last().major();
  }
}
