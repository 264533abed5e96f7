package io.kernelfit.core.parts;

import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.catalog.Entry.Loads;
import io.kernelfit.core.catalog.Entry.Role;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.parts.Component.Standing;
import io.kernelfit.core.parts.Unit.Need;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Gathers the files that are judged as one, and gives each group its rule. */
final class Grouping {
  private final View view;
  private final List<Filed> all;
  private final Catalog catalog;
  private final Map<String, List<GpuFile>> packages;
  private final Map<String, GeneralRules> rules = new HashMap<>();

  Grouping(View view, List<Filed> all, Catalog catalog) {
    this.view = view;
    this.all = all;
    this.catalog = catalog;
    packages =
        all.stream()
            .filter(filed -> filed.hasCode() && !filed.isLibrary() && filed.role() != Role.UNUSED)
            .collect(
                Collectors.groupingBy(
                    Grouping::builtWith, Collectors.mapping(Filed::file, Collectors.toList())));
  }

  List<List<Filed>> groups() {
    return List.copyOf(
        all.stream()
            .filter(filed ->
                filed.role() != Role.UNUSED
                    && (filed.hasCode() || (filed.named() && filed.file().runtime() != null)))
            .collect(Collectors.groupingBy(Grouping::key, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  Component component(List<Filed> group, Standing standing) {
    List<Filed> named = group.stream().filter(Filed::named).toList();
    Filed first = named.isEmpty() ? group.getFirst() : named.getFirst();
    return new Component(
        first.name(),
        first.entry() != null,
        standing,
        group.stream().anyMatch(Filed::demanded),
        body(named.isEmpty() ? group : named));
  }

  private Body body(List<Filed> group) {
    Filed first = group.getFirst();
    List<GpuModule> modules = Modules.loadable(first.file());
    return switch (first.loads()) {
      case SOME_MODULES -> SomeModules.of(group.stream().map(Filed::file).toList());
      case WIDEST_MODULES -> widest(first.file(), modules);
      case FROM_LOWEST_TARGET ->
          new FileCode(
              first.file(), Modules.units(first.file(), modules, _ -> Need.FROM_LOWEST_TARGET));
      case RUNTIME_FILE -> oneOf(Runtimes.choose(group, all, view), true);
      case ONE_FILE -> oneOf(group, true);
      case EVERY_MODULE -> oneOf(group, first.file().kind() != GpuFile.Kind.EXECUTABLE);
    };
  }

  private Body oneOf(List<Filed> group, boolean sure) {
    List<FileCode> builds = group.stream().map(this::byGeneralRules).toList();
    return builds.size() == 1 ? builds.getFirst() : new OneFile(builds, sure);
  }

  private FileCode byGeneralRules(Filed filed) {
    return rules
        .computeIfAbsent(
            builtWith(filed),
            key -> new GeneralRules(packages.getOrDefault(key, List.of(filed.file())), catalog))
        .judge(filed.file());
  }

  /**
   * Of the sets of targets that are widest, the first, since builds list their common sources
   * first.
   */
  private static Body widest(GpuFile file, List<GpuModule> modules) {
    int widest =
        modules.stream().mapToInt(module -> Modules.capabilities(module).size()).max().orElse(0);
    var common =
        modules.stream()
            .filter(module -> Modules.capabilities(module).size() == widest)
            .limit(1)
            .flatMap(Modules::targets)
            .sorted()
            .toList();
    return new FileCode(
        file,
        Modules.units(
            file,
            modules,
            module ->
                Modules.targets(module).sorted().toList().equals(common)
                    ? Need.REQUIRED
                    : Need.CHOSEN));
  }

  private static String builtWith(Filed filed) {
    return filed.entry() == null ? FileNames.packageOf(filed.file().path()) : filed.file().path();
  }

  private static List<Object> key(Filed filed) {
    GpuFile file = filed.file();
    if (filed.loads() == Loads.EVERY_MODULE && filed.entry() == null) {
      // Builds of one source for several targets: named alike, and with kernels named alike.
      List<String> kernels =
          Modules.loadable(file).stream()
              .map(module -> FileNames.withoutVariant(module.family()))
              .distinct()
              .sorted()
              .toList();
      return List.of(FileNames.withoutVariant(file.path()), file.kind(), kernels);
    }
    return switch (filed.loads()) {
      case SOME_MODULES -> List.of(filed.name(), filed.role(), FileNames.majorVersion(file));
      case ONE_FILE, RUNTIME_FILE -> List.of(filed.name(), filed.role());
      case EVERY_MODULE, WIDEST_MODULES, FROM_LOWEST_TARGET -> List.of(file.path());
    };
  }
}
