package io.kernelfit.e2e.demo;

import io.kernelfit.e2e.cluster.Checkout;
import io.kernelfit.e2e.cluster.Cluster;
import io.kernelfit.e2e.cluster.Command;
import io.kernelfit.e2e.cluster.LocalControlPlane;
import io.kernelfit.e2e.stage.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Starts a stage, and either shows the operator at work or keeps it running. */
public final class Demo {

  private Demo() {}

  /**
   * With no argument, gives the tour. With a file, writes an environment there and runs until it is
   * killed.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    System.out.println(
        "Starting etcd, Kubernetes, a registry and the operator on loopback, and compiling with nvcc...");
    Path dir =
        Files.createDirectories(Checkout.resolve(args.length == 0 ? "e2e/target" : ".local"));
    Path state = Files.createTempDirectory(dir, "demo-");
    try (Stage stage =
        new Stage(new Cluster(state, new LocalControlPlane(state, 200)), Stage.GPUS)) {
      if (args.length == 0) {
        new Tour(stage).give();
      } else {
        Path partial = Files.writeString(state.resolve("env"), environment(stage));
        Files.move(partial, Path.of(args[0]));
        Thread.currentThread().join();
      }
    }
    Command.of("rm", "-rf", state.toString()).run();
    System.out.println(
        "\nThe cluster is stopped and removed. `make demo-up` starts one that stays.");
    System.exit(0);
  }

  private static String environment(Stage stage) {
    return "source %s\nexport KUBECONFIG=%s KUBECACHEDIR=%s REGISTRY=%s\n"
        .formatted(
            quoted(Checkout.resolve(".local/tools.env")),
            quoted(stage.cluster().controlPlane().kubeconfig()),
            quoted(stage.cluster().dir().resolve("kubectl-cache")),
            stage.registry().host());
  }

  private static String quoted(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }
}
