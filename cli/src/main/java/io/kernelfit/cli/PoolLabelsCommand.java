package io.kernelfit.cli;

import io.kernelfit.cli.cluster.Nodes;
import io.kernelfit.cli.print.PoolReport;
import io.kernelfit.core.gpu.CudaRelease;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.Gfx;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.core.text.Typed;
import io.kernelfit.placement.labels.NodeProfile;
import io.kernelfit.scanner.image.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "pool-labels",
    description =
        "Prints what a node pool must declare, so that scaling from zero picks a GPU that fits.")
final class PoolLabelsCommand implements Callable<Integer> {

  private final Console console;

  @Parameters(
      arity = "1..*",
      paramLabel = "GPU",
      description = "The GPU of the pool's nodes, as L4, 8.9 or MI300X. Several for mixed nodes.")
  private List<String> gpus = new ArrayList<>();

  @Option(
      names = "--driver",
      paramLabel = "VERSION",
      description = "The nodes' driver, as 580 or 13.0. NVIDIA's GPUs need it.")
  private @Nullable String driver;

  @Option(
      names = "--for",
      paramLabel = "TOOL",
      description = "karpenter, cluster-autoscaler or kueue. Without it, a plain list.")
  private @Nullable String tool;

  @Option(
      names = "--memory-mib",
      paramLabel = "N",
      description = "One GPU's memory, where its name does not tell.")
  private @Nullable Integer memoryMib;

  @Option(
      names = "--platform",
      paramLabel = "OS/CPU",
      description = "As linux/arm64. The default is what the GPU usually comes with.")
  private @Nullable String platform;

  @Mixin private final OutputOptions output = new OutputOptions();

  PoolLabelsCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() {
    if (memoryMib != null && memoryMib <= 0) {
      throw new IllegalArgumentException("--memory-mib must be above 0");
    }
    List<GpuModel> named = gpus.stream().map(GpuModel::parse).toList();
    // As the agent does, which leaves out an integrated GPU beside a discrete one.
    List<GpuModel> discrete =
        named.stream()
            .filter(model -> !(model.chip() instanceof Gfx gfx && gfx.integrated()))
            .toList();
    List<GpuModel> models = discrete.isEmpty() ? named : discrete;
    if (driver == null
        && models.stream().anyMatch(model -> model.chip().vendor() == Vendor.NVIDIA)) {
      throw new IllegalArgumentException("give the nodes' driver with --driver, as 580 or 13.0");
    }
    CudaVersion version =
        driver == null ? CudaRelease.ALL.getLast().version() : Drivers.parse(driver);
    String cpu =
        platform != null
            ? Platform.parse(platform).architecture()
            : models.stream().anyMatch(Nodes::isOnArm) ? "arm64" : "amd64";
    NodeProfile node =
        new NodeProfile(
            models.stream().map(model -> gpu(model, version)).toList(),
            cpu,
            NodeProfile.Validation.PENDING,
            Set.of());
    PoolReport report = new PoolReport(node);
    String text = report.text(tool == null ? "" : Typed.plain(tool));
    models.forEach(model -> model.doubtAbout(version).ifPresent(this::warn));
    if (node.memoryMib() == 0) {
      warn(
          "the GPU's memory is not known, so a job with minMemory will not start this pool; give --memory-mib");
    }
    console.out().print(output.json() ? report.json() : text);
    return 0;
  }

  private NodeProfile.Gpu gpu(GpuModel model, CudaVersion version) {
    String product = model.name().matches("(sm|gfx)[0-9a-f]+") ? "" : model.name();
    int memory = memoryMib == null ? Objects.requireNonNullElse(model.memoryMib(), 0) : memoryMib;
    return new NodeProfile.Gpu(product, model.under(version), memory);
  }

  private void warn(String warning) {
    console.err().println("warning: " + warning);
  }
}
