package io.kernelfit.cli;

import picocli.CommandLine.Option;

/** How a result is printed. */
final class OutputOptions {
  enum Format {
    TEXT,
    JSON
  }

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "text (the default) or json.")
  private Format format = Format.TEXT;

  boolean json() {
    return format == Format.JSON;
  }
}
