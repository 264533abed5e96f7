package io.kernelfit.cli;

import io.kernelfit.cli.print.CheckReport;
import io.kernelfit.cli.print.Result;
import io.kernelfit.cli.print.Subject;
import io.kernelfit.core.fit.Judge;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.scanner.Scan;
import io.kernelfit.scanner.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = "Says whether an image, a file or a list of targets runs on some GPUs.",
    footer =
        "%nExit status: 0 all run; 1 some GPU is Incompatible; 2 an error; 3 some verdict is Unknown.")
final class CheckCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(arity = "0..1", paramLabel = "SOURCE", description = SourceOptions.SOURCE)
  private @Nullable String source;

  @Option(
      names = "--gpu",
      required = true,
      paramLabel = "GPU",
      split = ",",
      description = "As 8.9, sm_89, L4 or 'NVIDIA GeForce RTX 4090'. May be repeated.")
  private List<String> gpus = new ArrayList<>();

  @Option(
      names = "--driver",
      paramLabel = "VERSION",
      description = "As 12.2, 535 or 535.104.05. Without it, one that is new enough.")
  private @Nullable String driver;

  @Option(
      names = "--arch",
      paramLabel = "LIST",
      description = "Targets as typed for nvcc, CMake or PyTorch, in place of SOURCE.")
  private @Nullable String arch;

  @Option(
      names = "--toolkit",
      paramLabel = "VERSION",
      description = "The CUDA release that builds --arch, as 12.8.")
  private @Nullable String toolkit;

  @Mixin private final OutputOptions output = new OutputOptions();
  @Mixin private final WorkloadOptions workload = new WorkloadOptions();
  @Mixin private final SourceOptions reading = new SourceOptions();

  CheckCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (gpus.isEmpty()) {
      throw new IllegalArgumentException("--gpu names no GPU");
    }
    gpus.forEach(GpuModel::parse);
    CudaVersion host = driver == null ? null : Drivers.parse(driver);
    Subject subject = subject();
    List<Result> results =
        gpus.stream()
            .map(gpu -> Result.of(subject.judgement(), gpu.strip(), GpuModel.parse(gpu), host))
            .toList();
    CheckReport report = new CheckReport(subject, results);
    console.out().print(output.json() ? report.json() : report.text());
    List<Verdict> verdicts = results.stream().map(result -> result.fit().verdict()).toList();
    return verdicts.contains(Verdict.INCOMPATIBLE) ? 1 : verdicts.contains(Verdict.UNKNOWN) ? 3 : 0;
  }

  private Subject subject() throws IOException {
    if (source == null && arch != null) {
      CudaVersion release = toolkit == null ? null : Drivers.parseToolkit(toolkit);
      return new Subject(arch, null, Judge.declared(arch, release, workload.workload()));
    }
    if (source == null || arch != null) {
      throw new IllegalArgumentException("give either a SOURCE to scan or --arch with its targets");
    }
    if (toolkit != null) {
      throw new IllegalArgumentException(
          "--toolkit goes with --arch; a scan finds the CUDA release by itself");
    }
    Source parsed = Source.parse(source);
    var judge = workload.judge(parsed);
    Scan scan = reading.scan(parsed, console);
    return new Subject(parsed.toString(), scan, judge.apply(scan.inventory()));
  }
}
