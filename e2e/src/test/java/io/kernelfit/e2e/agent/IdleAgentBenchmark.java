package io.kernelfit.e2e.agent;

import static io.kernelfit.e2e.agent.AgentChart.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.api.node.Phase;
import io.kernelfit.api.node.Reason;
import io.kernelfit.e2e.cluster.Checkout;
import io.kernelfit.e2e.cluster.Command;
import io.kernelfit.e2e.gpu.StandInMachine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code make bench-agent}. It polls every 3 s, so two minutes stand for forty at the default. */
class IdleAgentBenchmark {
  private static final Duration IDLE = Duration.ofMinutes(2);

  @Test
  void anIdleAgentIsSmallAndWritesNothing(@TempDir Path dir)
      throws IOException, InterruptedException {
    String[] gpus = Collections.nCopies(8, "gpu name=NVIDIA_H100 sm=90").toArray(String[]::new);
    CLUSTER.addNode("idle", 8);
    try (RunningAgent agent =
        new RunningAgent("idle", new StandInMachine(dir, gpus), "--poll-interval=3s")) {
      agent.await(Phase.VALIDATED, Reason.PASSED);
      String before = agent.node().getMetadata().getResourceVersion();
      long requests = nodeWriteRequests();
      for (int scrape = 0; scrape < 8; scrape++) {
        Thread.sleep(IDLE.dividedBy(8));
        agent.get("/metrics");
      }
      String memory =
          Command.of(
                  Checkout.resolve("scripts/resident-memory.sh").toString(),
                  String.valueOf(agent.pid()))
              .run();
      long writes = nodeWriteRequests() - requests;

      System.out.printf(
          "8 simulated GPUs, idle for %d s%n%s%d writes to the Node or GpuNode%n",
          IDLE.toSeconds(), memory, writes);
      assertThat(requests).as("the writes that labelled it").isPositive();
      assertThat(writes).isZero();
      assertThat(agent.node().getMetadata().getResourceVersion()).isEqualTo(before);
      assertThat(Integer.parseInt(memory.substring(0, memory.indexOf(' '))))
          .isLessThanOrEqualTo(100);
    }
  }

  /** By the API server's own count, which includes requests that changed nothing. */
  private static long nodeWriteRequests() {
    return CLUSTER
        .kubectl("get", "--raw", "/metrics")
        .run()
        .lines()
        .filter(line ->
            line.matches(
                "apiserver_request_total.*resource=\"(gpu)?nodes\".*verb=\"(PATCH|PUT|APPLY|POST)\".*"))
        .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
        .sum();
  }
}
