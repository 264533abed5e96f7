package io.kernelfit.cli;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.kernelfit.api.GatedPods;
import io.kernelfit.cli.cluster.KubeOptions;
import io.kernelfit.core.text.SafeText;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "release",
    description =
        "Lifts kernelfit's gate from every pod, with no affinity added. For when the operator is dead.")
final class ReleaseCommand implements Callable<Integer> {
  private final Console console;

  @Option(
      names = {"-A", "--all-namespaces"},
      description = "The default, unless a namespace is named.")
  private boolean allNamespaces;

  @Mixin private final KubeOptions kube = new KubeOptions();

  ReleaseCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() {
    try (KubernetesClient client = kube.connect(console.env())) {
      List<String> released = new ArrayList<>();
      List<String> problems =
          GatedPods.releaseAll(
              client, allNamespaces ? null : kube.namespace().orElse(null), released::add);
      released.forEach(pod -> console.out().println("released " + pod));
      problems.forEach(
          problem -> console.err().println("kernelfit: " + SafeText.line(problem, 1000)));
      if (released.isEmpty() && problems.isEmpty()) {
        console.out().println("No pod is gated.");
      }
      return problems.isEmpty() ? 0 : Kernelfit.ERROR;
    }
  }
}
