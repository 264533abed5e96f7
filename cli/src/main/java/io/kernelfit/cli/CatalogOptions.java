package io.kernelfit.cli;

import io.kernelfit.core.catalog.Catalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What is known about packages. */
final class CatalogOptions {
  @Option(
      names = "--catalog",
      paramLabel = "FILE",
      description = "More catalog entries, which come before the built-in ones.")
  private List<Path> catalogs = new ArrayList<>();

  @Option(names = "--no-catalog", description = "Leave out the built-in catalog.")
  private boolean noCatalog;

  Catalog catalog() throws IOException {
    Catalog catalog = noCatalog ? Catalog.empty() : Catalog.builtIn();
    for (Path file : catalogs) {
      try (TextInput input = TextInput.of(file)) {
        catalog = catalog.extendedWith(input.atMost(Catalog.MAX_LENGTH + 1));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
      }
    }
    return catalog;
  }
}
