package io.kernelfit.e2e.bench;

import io.kernelfit.api.Api;
import io.kernelfit.e2e.stage.Manifest;
import io.kernelfit.e2e.stage.OperatorProcess;
import io.kernelfit.e2e.stage.Program;
import io.kernelfit.e2e.stage.Registry;
import io.kernelfit.e2e.stage.Tenant;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A burst of gated pods of a known image, against the same pods with the same affinity written by
 * hand.
 */
public final class PodBenchmark {
  private static final int NODES = 500;
  private static final int PODS = 500;
  private static final int RAISED_QPS = 1000;

  private PodBenchmark() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    for (int qps : List.of(0, RAISED_QPS)) {
      try (Bench bench = new Bench(NODES, qps);
          Registry registry = new Registry(bench.cluster.dir(), false);
          OperatorProcess operator = new OperatorProcess(bench.cluster, _ -> {}).awaitReady()) {
        System.out.printf("%d pods on %d nodes, %s QPS%n", PODS, NODES, qps == 0 ? "default" : qps);
        compare(bench, registry.push("train:1", Program.SM_80_PTX), operator);
      }
    }
    System.exit(0);
  }

  private static void compare(Bench bench, String image, OperatorProcess operator)
      throws InterruptedException {
    Map<String, String> enabled = Map.of(Api.PLACEMENT, "enabled");
    Tenant cold = new Tenant(bench.cluster, bench.cluster.newNamespace(enabled));
    cold.apply(Manifest.barePod("first", image));
    String affinity =
        cold.client()
            .getKubernetesSerialization()
            .asJson(cold.awaitBound("app=first").getSpec().getAffinity());
    Manifest gated = Manifest.barePod("pod", image);
    Manifest byHand = gated.pod("/affinity", affinity);

    // The first round meets a JVM that has compiled nothing yet.
    for (String round : List.of("just started", "second burst", "third burst")) {
      double[] before = webhookCounts(operator);
      double ours = burst(bench, bench.cluster.newNamespace(enabled), gated);
      double[] after = webhookCounts(operator);
      double baseline = burst(bench, bench.cluster.newNamespace(Map.of()), byHand);
      System.out.printf(
          "  %-13s gated %.1f s, by hand %.1f s, ratio %.2f; the webhook took at most 5 ms for %.1f%% of %.0f calls%n",
          round + ":",
          ours,
          baseline,
          ours / baseline,
          100 * (after[0] - before[0]) / (after[1] - before[1]),
          after[1] - before[1]);
    }
  }

  /**
   * As a Deployment creates them: the ReplicaSet controller's rate is part of the control plane's
   * QPS.
   */
  private static double burst(Bench bench, String namespace, Manifest pod)
      throws InterruptedException {
    Manifest deployment =
        Manifest.app("Deployment", "pod", "")
            .with("/spec/template/spec", pod.tree().get("spec").toString())
            .with("/spec/replicas", String.valueOf(PODS));
    bench.writesOnceQuiet();
    return bench.secondsToBind(namespace, PODS, 1, _ -> deployment);
  }

  private static double[] webhookCounts(OperatorProcess operator) {
    return new double[] {
      operator.metric("kernelfit_webhook_seconds_bucket", "\"pods\"", "le=\"0.005\""),
      operator.metric("kernelfit_webhook_seconds_count", "\"pods\"")
    };
  }
}
