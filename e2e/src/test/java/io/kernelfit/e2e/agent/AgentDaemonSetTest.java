package io.kernelfit.e2e.agent;

import static io.kernelfit.e2e.agent.AgentChart.ADMIN;
import static io.kernelfit.e2e.agent.AgentChart.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  private static String render(String setting) {
    return CLUSTER.renderChart("-s", "templates/agent-daemonset.yaml", "--set", setting);
  }
}
