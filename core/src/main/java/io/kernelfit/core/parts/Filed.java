package io.kernelfit.core.parts;

import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.catalog.Entry;
import io.kernelfit.core.catalog.Entry.Loads;
import io.kernelfit.core.catalog.Entry.Role;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.text.Glob;
import io.kernelfit.core.text.Typed;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A file with its role, from the catalog or else from the general rules.
 *
 * @param demanded whether {@code require} names it
 * @param named whether the command names it
 */
record Filed(
    GpuFile file,
    @Nullable Entry entry,
    String name,
    Role role,
    Loads loads,
    boolean hasCode,
    boolean demanded,
    boolean named) {

  static List<Filed> all(View view, List<String> require, Catalog catalog) {
    Set<String> linked =
        view.files().stream().flatMap(file -> file.needed().stream()).collect(Collectors.toSet());
    return view.files().stream()
        .map(file ->
            of(Origins.withoutProfiler(file, catalog), catalog.find(file.path()), linked)
                .with(require, view.named().contains(file.path())))
        .toList();
  }

  /** Whether {@code require} would mean this file: by its component, its own name, or a pattern. */
  boolean answersTo(String wanted) {
    String plain = plain(wanted);
    Glob pattern = Glob.parse(wanted);
    return plain.equals(plain(name))
        || plain.equals(plain(FileNames.stem(file.path())))
        || pattern.matches(file.path())
        || pattern.matches(Catalog.plainPath(file.path()));
  }

  boolean isLibrary() {
    return role == Role.LIBRARY || role == Role.ON_DEMAND;
  }

  private static Filed of(GpuFile file, Optional<Entry> known, Set<String> linked) {
    boolean hasCode = !Modules.loadable(file).isEmpty();
    Entry entry = known.orElse(null);
    Optional<String> vendor = Origins.vendorLibrary(file);
    String name = entry == null ? vendor.orElse(file.path()) : entry.name();
    if (file.kind() == GpuFile.Kind.OBJECT) {
      return new Filed(file, entry, name, Role.UNUSED, Loads.EVERY_MODULE, hasCode, false, false);
    }
    if (entry != null) {
      return new Filed(file, entry, name, entry.role(), entry.loads(), hasCode, false, false);
    }
    boolean library =
        file.kind() == GpuFile.Kind.SHARED_LIBRARY
            && (vendor.isPresent()
                || (linked.contains(FileNames.linkName(file))
                    && !Origins.linksVendorStatically(file)
                    && Origins.choosesAtRunTime(file)));
    return new Filed(
        file,
        null,
        name,
        library ? Role.ON_DEMAND : Role.MAIN,
        library ? Loads.SOME_MODULES : Loads.EVERY_MODULE,
        hasCode,
        false,
        false);
  }

  private Filed with(List<String> require, boolean inCommand) {
    boolean wanted =
        file.kind() != GpuFile.Kind.OBJECT && require.stream().anyMatch(this::answersTo);
    if (role == Role.UNUSED && hasCode && (wanted || inCommand)) {
      return new Filed(
          file, null, file.path(), Role.MAIN, Loads.EVERY_MODULE, true, wanted, inCommand);
    }
    boolean main = inCommand || (wanted && role == Role.OPTIONAL);
    return new Filed(
        file,
        entry,
        name,
        main && role != Role.UNUSED ? Role.MAIN : role,
        loads,
        hasCode,
        wanted,
        inCommand);
  }

  private static String plain(String name) {
    return Typed.plain(name).replace('-', '_');
  }
}
