package io.kernelfit.core.parts;

import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.catalog.Entry.Loads;
import io.kernelfit.core.catalog.Entry.Role;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.parts.Component.Standing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * An image's GPU code, sorted by what it means to one workload.
 *
 * @param components the main code first, and of that the user's own, then the largest
 * @param unused files with GPU code that a workload does not load
 * @param compilers the names of the run-time compilers
 * @param unmatched the names in {@code require} that nothing answers to
 * @param commitment how far it shows that the image was made for this vendor
 */
public record Contents(
    List<Component> components,
    List<GpuFile> unused,
    List<String> compilers,
    List<String> unmatched,
    Commitment commitment) {
  /** From least to most. A package that ships a build for every runtime shows nothing. */
  public enum Commitment {
    NONE,
    /** Libraries that nothing is known to call. */
    LIBRARIES,
    /** Files of bare GPU code that the command does not name. */
    LOOSE_CODE,
    PROGRAM
  }

  public static final Contents NONE =
      new Contents(List.of(), List.of(), List.of(), List.of(), Commitment.NONE);

  public static Contents of(View view, List<String> require, Catalog catalog) {
    List<Filed> all = Filed.all(view, require, catalog);
    Grouping grouping = new Grouping(view, all, catalog);
    List<Filed> callers = callers(all);
    boolean hasMain = all.stream().anyMatch(filed -> filed.hasCode() && filed.role() == Role.MAIN);
    boolean hasOwnCode = callers.stream().anyMatch(Filed::hasCode) || hasMain;
    Set<List<String>> byUnknown = linkedBy(callers, caller -> caller.entry() == null, all);
    Set<List<String>> byAny = linkedBy(callers, _ -> true, all);
    List<Component> components = new ArrayList<>();
    Commitment commitment = Commitment.NONE;
    for (List<Filed> group : grouping.groups()) {
      Filed first = group.getFirst();
      Standing standing;
      if (!first.isLibrary()) {
        standing = first.role() == Role.MAIN || !hasMain ? Standing.MAIN : Standing.OPTIONAL;
      } else if (group.stream().anyMatch(Filed::demanded)
          || (isDataOfLibrary(first) && byAny.contains(library(first)))
          || (byUnknown.contains(library(first)) && (first.entry() != null || !hasOwnCode))) {
        standing = hasOwnCode ? Standing.NEEDED : Standing.MAIN;
      } else {
        standing =
            first.role() == Role.LIBRARY && byAny.contains(library(first)) && hasOwnCode
                ? Standing.LIBRARY
                : Standing.IDLE;
      }
      components.add(grouping.component(group, standing));
      commitment = Collections.max(List.of(commitment, commitment(group, standing)));
    }

    if (!hasOwnCode) {
      Runtimes.oldest(all, view)
          .ifPresent(file ->
              components.addFirst(
                  new Component(
                      file.path(), false, Standing.NEEDED, false, new FileCode(file, List.of()))));
    }
    components.sort(
        Comparator.comparing(Component::standing)
            .thenComparing(Component::known)
            .thenComparingLong(component -> -Modules.count(component.body().ownModules())));
    return new Contents(
        List.copyOf(components),
        all.stream()
            .filter(filed -> filed.hasCode() && filed.role() == Role.UNUSED)
            .map(Filed::file)
            .toList(),
        compilers(all),
        require.stream()
            .filter(name -> all.stream().noneMatch(filed -> filed.answersTo(name)))
            .toList(),
        commitment);
  }

  /** One file, each of whose modules must load. */
  public static Contents required(GpuFile file) {
    Body body =
        new FileCode(file, Modules.units(file, Modules.loadable(file), _ -> Unit.Need.REQUIRED));
    return new Contents(
        List.of(new Component(file.path(), false, Standing.MAIN, false, body)),
        List.of(),
        List.of(),
        List.of(),
        Modules.loadable(file).isEmpty() ? Commitment.NONE : Commitment.PROGRAM);
  }

  private static Commitment commitment(List<Filed> group, Standing standing) {
    if (group.getFirst().loads() == Loads.RUNTIME_FILE
        || group.stream().noneMatch(Filed::hasCode)) {
      return Commitment.NONE;
    }
    if (standing != Standing.MAIN) {
      return Commitment.LIBRARIES;
    }
    return group.stream()
            .allMatch(filed -> filed.file().kind() == GpuFile.Kind.GPU_CODE && !filed.named())
        ? Commitment.LOOSE_CODE
        : Commitment.PROGRAM;
  }

  /** A library that lacks its file for a GPU aborts, whoever calls it. */
  private static boolean isDataOfLibrary(Filed filed) {
    return filed.role() == Role.LIBRARY && filed.loads() == Loads.ONE_FILE;
  }

  /**
   * The files whose links tell which libraries the workload calls: those with kernels and those
   * that the command names, or, where none has kernels, any that is not a library itself. Builds of
   * which one is enough are left out, since each brings its own libraries.
   */
  private static List<Filed> callers(List<Filed> all) {
    List<Filed> own =
        all.stream()
            .filter(filed -> filed.role() == Role.MAIN || filed.role() == Role.OPTIONAL)
            .toList();
    boolean anyCode = own.stream().anyMatch(Filed::hasCode);
    var alike =
        own.stream()
            .collect(
                Collectors.groupingBy(
                    filed -> FileNames.withoutVariant(filed.file().path()), Collectors.counting()));
    return own.stream()
        .filter(filed -> !anyCode || filed.hasCode() || filed.named())
        .filter(filed -> filed.loads() != Loads.ONE_FILE && filed.loads() != Loads.RUNTIME_FILE)
        .filter(filed ->
            filed.named()
                || alike.getOrDefault(FileNames.withoutVariant(filed.file().path()), 0L) == 1)
        .toList();
  }

  /** The linked file may have no code itself, as {@code libcudnn.so}, which loads the rest. */
  private static Set<List<String>> linkedBy(
      List<Filed> callers, Predicate<Filed> which, List<Filed> all) {
    Set<String> needed =
        callers.stream()
            .filter(which)
            .flatMap(caller -> caller.file().needed().stream())
            .collect(Collectors.toSet());
    return all.stream()
        .filter(filed -> needed.contains(FileNames.linkName(filed.file())))
        .map(Contents::library)
        .collect(Collectors.toSet());
  }

  private static List<String> library(Filed filed) {
    return List.of(filed.name(), FileNames.majorVersion(filed.file()));
  }

  private static List<String> compilers(List<Filed> all) {
    return all.stream()
        .filter(filed ->
            (filed.entry() != null && filed.entry().compiler())
                || filed.file().contains().contains("nvrtc"))
        .map(filed -> filed.entry() != null && filed.entry().compiler() ? filed.name() : "nvrtc")
        .distinct()
        .sorted()
        .toList();
  }
}
