package io.kernelfit.cli;

import io.kernelfit.cli.print.DiagnosisReport;
import io.kernelfit.core.diagnosis.Diagnosis;
import io.kernelfit.core.diagnosis.LogScan;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.scanner.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diagnose",
    description = "Finds the cause of a GPU failure in a log, and says how to fix it.",
    footer = "%nExit status: 0 a cause was found; 2 an error; 3 the log shows no GPU failure.")
final class DiagnoseCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The log. Standard input if it is - or left out.")
  private String file = "-";

  @Option(
      names = "--exit-code",
      paramLabel = "N",
      description = "How the process ended. After 0, its errors count as handled.")
  private @Nullable Integer exitCode;

  @Option(
      names = "--image",
      paramLabel = "SOURCE",
      description = "What was run, to be scanned for the file at fault.")
  private @Nullable String image;

  @Mixin private final OutputOptions output = new OutputOptions();
  @Mixin private final SourceOptions reading = new SourceOptions();

  DiagnoseCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    try (TextInput log =
        file.equals("-") ? new TextInput(console.in()) : TextInput.of(Path.of(file))) {
      Inventory inventory =
          image == null
              ? Inventory.of(List.of(), Map.of())
              : reading.scan(Source.parse(image), console).inventory();
      LogScan scan = new LogScan(Diagnosis.showsZstd(inventory));
      log.lines(LogScan.MAX_LINE, scan::read);
      Optional<Diagnosis> found = scan.diagnosis(exitCode);
      DiagnosisReport report =
          new DiagnosisReport(
              found.orElse(null),
              found.flatMap(diagnosis -> diagnosis.likelyFile(inventory)).orElse(null));
      console.out().print(output.json() ? report.json() : report.text());
      return found.isPresent() ? 0 : 3;
    }
  }
}
