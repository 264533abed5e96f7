package io.kernelfit.e2e.agent;

import static io.kernelfit.e2e.agent.AgentChart.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kernelfit.api.node.NodeApi;
import io.kernelfit.api.node.Phase;
import io.kernelfit.api.node.Reason;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.e2e.cluster.Command;
import io.kernelfit.e2e.gpu.StandInKfd;
import io.kernelfit.e2e.gpu.StandInMachine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The built agent on a simulated KFD topology, with a stand-in for the HIP runtime or without one.
 */
@BesideScenarios
class AmdAgentTest {
  private StandInMachine machine;
  private StandInKfd kfd;

  @BeforeEach
  void setUp(@TempDir Path dir) throws IOException {
    machine = new StandInMachine(dir);
    kfd = new StandInKfd(machine).add(90402, "AMD Instinct MI300X", 196_592);
  }

  @ParameterizedTest
  @CsvSource({
    "0000:01:00.0 4c,              ,             Validated, Passed",
    "0000:01:00.0 4c wrong-result, ,             Pending,   WrongResult",
    "0000:01:00.0 4c wrong-result, --amd-strict, Failed,    WrongResult",
    "0000:01:00.0 41,              ,             Pending,   LoadRefused",
    "0000:01:00.0 4c crash,        ,             Pending,   Crash",
    "0000:01:00.0 4c hang,         --timeout=3s, Pending,   Hang",
    "0000:02:00.0 4c,              --amd-strict, Pending,   Unsupported",
  })
  void aFailedKernelIsAdvisoryUnlessStrict(String hip, String option, String phase, String reason)
      throws IOException {
    JsonNode status =
        probe(kfd.withHip(agent(), hip).with(option == null ? "--vendor=auto" : option));

    assertThat(status.path("phase").asText() + " " + status.path("reason").asText())
        .isEqualTo(phase + " " + reason);
    assertThat(status.at("/gpus/0/device/capability").asText()).isEqualTo("gfx942:sramecc+:xnack-");
  }

  @Test
  void aGpuInUseIsLeftAlone() throws IOException {
    kfd.occupy();

    assertThat(probe(kfd.withHip(agent(), "0000:01:00.0 4c crash")).path("reason").asText())
        .isEqualTo("Busy");
  }

  @Test
  void withoutHipTheNodeIsLabelledForItsDiscreteGpuAndSaysWhatIsUnproven() throws IOException {
    kfd.add(100_306, "", 512);
    CLUSTER.addNode("amd-agent", Vendor.AMD, 0, Map.of());
    CLUSTER.kubectl("taint", "node", "amd-agent", NodeApi.STARTUP_TAINT + ":NoSchedule").run();

    try (RunningAgent agent = new RunningAgent("amd-agent", machine)) {
      agent.await(Phase.PENDING, Reason.UNSUPPORTED);

      assertThat(agent.labels())
          .containsAllEntriesOf(
              Map.of(
                  "kernelfit.io/gfx",
                  "gfx942",
                  "kernelfit.io/gfx-max",
                  "gfx942",
                  "kernelfit.io/gfx-942",
                  "sramecc-on.xnack-off",
                  "kernelfit.io/gfx-integrated",
                  "gfx1036",
                  "kernelfit.io/product",
                  "mi300x",
                  "kernelfit.io/memory-mib",
                  "196592",
                  "kernelfit.io/validated",
                  "pending"))
          .doesNotContainKey("kernelfit.io/gfx-1036");
      assertThat(agent.taints()).doesNotContain(NodeApi.STARTUP_TAINT);
      assertThat(agent.status().message()).contains("no kernel has proven it", "libamdhip64");
      assertThat(agent.status().gpus().getLast().waiting().message()).contains("integrated GPU");
    }
  }

  private Command agent() {
    return machine.agent("probe", "-o", "json", "--host-root=" + machine.dir());
  }

  private static JsonNode probe(Command command) throws IOException {
    return new ObjectMapper().readTree(command.attempt().out());
  }
}
