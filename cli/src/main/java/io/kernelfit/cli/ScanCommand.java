package io.kernelfit.cli;

import io.kernelfit.cli.print.Matrix;
import io.kernelfit.cli.print.ScanJson;
import io.kernelfit.cli.print.ScanText;
import io.kernelfit.cli.print.Subject;
import io.kernelfit.scanner.Scan;
import io.kernelfit.scanner.Source;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "scan",
    description = "Shows the GPU code in an image, and the architectures that it runs on.")
final class ScanCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "SOURCE", description = SourceOptions.SOURCE)
  private String source = "";

  @Mixin private final OutputOptions output = new OutputOptions();
  @Mixin private final WorkloadOptions workload = new WorkloadOptions();
  @Mixin private final SourceOptions reading = new SourceOptions();

  ScanCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Source parsed = Source.parse(source);
    var judge = workload.judge(parsed);
    Scan scan = reading.scan(parsed, console);
    Subject subject = new Subject(parsed.toString(), scan, judge.apply(scan.inventory()));
    Matrix matrix = Matrix.of(subject.judgement(), scan.inventory());
    console
        .out()
        .print(
            output.json()
                ? ScanJson.of(subject, matrix, scan.inventory())
                : ScanText.of(subject, matrix));
    return 0;
  }
}
