package io.kernelfit.e2e.agent;

import static io.kernelfit.e2e.agent.AgentChart.ADMIN;
import static io.kernelfit.e2e.agent.AgentChart.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.kernelfit.placement.affinity.NodeAffinities;
import io.kernelfit.placement.affinity.NodeSelectors;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@BesideScenarios
class AgentDaemonSetTest {

  @ParameterizedTest
  @CsvSource({
    "runtimeClass, nvidia, all, , false",
    "cdi, nvidia, management.nvidia.com/gpu=all, , false",
    "nri, , , management.nvidia.com/gpu=all, false",
    "hostPath, , , , true",
  })
  void eachSetUpReachesTheGpusWithoutTakingOne(
      String access, String runtimeClass, String visible, String annotation, boolean mounted) {
    DaemonSet rendered =
        ADMIN
            .getKubernetesSerialization()
            .unmarshal(render("agent.gpuAccess=" + access), DaemonSet.class);
    PodTemplateSpec pod = ADMIN.resource(rendered).dryRun().create().getSpec().getTemplate();
    Container agent = pod.getSpec().getContainers().getFirst();

    assertThat(pod.getSpec().getRuntimeClassName()).isEqualTo(runtimeClass);
    assertThat(
            agent.getEnv().stream()
                .filter(env -> env.getName().equals("NVIDIA_VISIBLE_DEVICES"))
                .map(EnvVar::getValue)
                .findFirst()
                .orElse(null))
        .isEqualTo(visible);
    assertThat(
            pod.getMetadata()
                .getAnnotations()
                .get("nvidia.cdi.k8s.io/container." + agent.getName()))
        .isEqualTo(annotation);
    assertThat(
            agent.getVolumeMounts().stream()
                .anyMatch(mount -> mount.getMountPath().equals("/usr/local/nvidia")))
        .isEqualTo(mounted);
    assertThat(agent.getResources().getLimits()).containsOnlyKeys("memory");
    assertThat(agent.getSecurityContext().getCapabilities().getDrop()).containsExactly("ALL");
  }

  @Test
  void anUnknownSetUpIsRefused() {
    assertThatThrownBy(() -> render("agent.gpuAccess=magic")).hasMessageContaining("runtimeClass");
  }

  @Test
  void theTwoVendorsAgentsNeverShareANode() {
    var nvidia = terms(render("agent.enabled=true"));
    var amd =
        terms(
            CLUSTER.renderChart(
                "-s",
                "templates/agent-amd-daemonset.yaml",
                "--set",
                "agent.amd.rocmDir=/opt/rocm"));
    Map<String, String> radeon = Map.of("feature.node.kubernetes.io/amd-gpu", "true");
    Map<String, String> both =
        Map.of("feature.node.kubernetes.io/amd-gpu", "true", "nvidia.com/gpu.present", "true");

    assertThat(Stream.of(radeon, both).map(labels -> NodeSelectors.anyTerm(amd, "n", labels)))
        .containsExactly(true, false);
    assertThat(Stream.of(radeon, both).map(labels -> NodeSelectors.anyTerm(nvidia, "n", labels)))
        .containsExactly(false, true);
  }

  private static List<NodeSelectorTerm> terms(String yaml) {
    DaemonSet rendered = ADMIN.getKubernetesSerialization().unmarshal(yaml, DaemonSet.class);
    return NodeAffinities.requiredTerms(
        ADMIN.resource(rendered).dryRun().create().getSpec().getTemplate().getSpec());
  }

  private static String render(String setting) {
    return CLUSTER.renderChart("-s", "templates/agent-daemonset.yaml", "--set", setting);
  }
}
