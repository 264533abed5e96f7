package io.kernelfit.agent.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintenanceTest {

  @ParameterizedTest
  @CsvSource({
    "nvidia.com/gpu.deploy.client, true, false",
    "nvidia.com/gpu.deploy.client, paused-for-mig-change, true",
    "nvidia.com/gpu.deploy.device-plugin, false, false",
    "nvidia.com/gpu.deploy.device-plugin, paused-for-driver-upgrade, true",
    "nvidia.com/gpu-driver-upgrade-state, upgrade-required, false",
    "nvidia.com/gpu-driver-upgrade-state, pod-restart-required, true",
    "nvidia.com/gpu-driver-upgrade-state, upgrade-failed, false",
    "nvidia.com/mig.config.state, pending, true",
    "nvidia.com/mig.config.state, success, false",
    "kernelfit.io/maintenance, True, true",
    "kernelfit.io/maintenance, false, false",
  })
  void onlyAChangeThatIsUnderWayIsMaintenance(String key, String value, boolean expected) {
    Node node =
        new NodeBuilder()
            .withNewMetadata()
            .addToLabels(key, value)
            .addToAnnotations(key, value)
            .endMetadata()
            .build();

    assertThat(Maintenance.announcedOn(node).isPresent()).isEqualTo(expected);
  }
}
