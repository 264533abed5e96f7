package io.kernelfit.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.kernelfit.cli.cluster.Doctor;
import io.kernelfit.cli.cluster.ImageProbe;
import io.kernelfit.cli.cluster.KubeOptions;
import io.kernelfit.cli.print.JsonOutput;
import io.kernelfit.cli.print.Table;
import io.kernelfit.core.text.SafeText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description =
        "Checks the install, the nodes' labels, and whether the operator can read an image.",
    footer = "%nExit status: 0 sound; 1 a problem was found; 2 an error.")
final class DoctorCommand implements Callable<Integer> {
  private static final Duration SCAN_PATIENCE = Duration.ofMinutes(5);

  private final Console console;

  @Parameters(
      arity = "0..1",
      paramLabel = "IMAGE",
      description = "Has the operator read it for the namespace, by way of a suspended GpuJob.")
  private @Nullable String image;

  @Option(
      names = "--pull-secret",
      paramLabel = "NAME",
      description = "A pull secret that the pod would have.")
  private List<String> pullSecrets = new ArrayList<>();

  @Option(
      names = "--service-account",
      paramLabel = "NAME",
      description = "The ServiceAccount that it would have.")
  private @Nullable String serviceAccount;

  @Mixin private final OutputOptions output = new OutputOptions();
  @Mixin private final KubeOptions kube = new KubeOptions();

  DoctorCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() {
    List<Doctor.Check> checks = new ArrayList<>();
    try (KubernetesClient client = kube.connect(console.env())) {
      checks.addAll(new Doctor(client).examine());
      if (image != null) {
        checks.add(ImageProbe.run(client, image, pullSecrets, serviceAccount, SCAN_PATIENCE));
      }
    }
    Table table = new Table();
    ObjectNode document = JsonOutput.document();
    ArrayNode list = document.putArray("checks");
    for (Doctor.Check check : checks) {
      String level = check.level().name().toLowerCase(Locale.ROOT);
      table.add(level, check.subject(), SafeText.line(check.message(), 1500));
      list.addObject()
          .put("level", level)
          .put("subject", check.subject())
          .put("message", check.message());
    }
    console.out().print(output.json() ? JsonOutput.print(document) : table.toString());
    return checks.stream().anyMatch(check -> check.level() == Doctor.Level.PROBLEM) ? 1 : 0;
  }
}
