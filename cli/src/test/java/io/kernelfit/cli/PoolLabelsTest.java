package io.kernelfit.cli;

import static io.kernelfit.cli.Run.kernelfit;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.placement.labels.NodeLabels;
import io.kernelfit.placement.labels.NodeProfile;
import io.kernelfit.scanner.io.Json;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PoolLabelsTest {

  @Test
  void theLabelsReadBackAsThatGpuNotYetValidated() throws IOException {
    JsonNode plain = yaml("L4", "");
    Map<String, String> labels =
        Json.MAPPER.convertValue(plain.get("labels"), new TypeReference<>() {});
    NodeProfile node = NodeLabels.read(labels).orElseThrow();
    assertThat(node.devices()).containsExactly(GpuModel.parse("L4").under(new CudaVersion(13, 0)));
    assertThat(node)
        .extracting(NodeProfile::memoryMib, NodeProfile::validation)
        .containsExactly(23034L, NodeProfile.Validation.PENDING);
    assertThat(plain.at("/tolerations/0/key")).isEqualTo(plain.at("/startupTaints/0/key"));
    assertThat(kernelfit("pool-labels", "L4", "--driver", "580", "-o", "json").json().get("labels"))
        .isEqualTo(plain.get("labels"));
  }

  @Test
  void eachToolGetsItsOwnShape() throws IOException {
    JsonNode karpenter = yaml("GH200", "karpenter").at("/spec/template");
    assertThat(karpenter.at("/metadata/labels/kernelfit.io~1sm").textValue()).isEqualTo("90");
    assertThat(karpenter.at("/spec/requirements/0/values/0").textValue()).isEqualTo("arm64");
    assertThat(karpenter.at("/spec/startupTaints/0/key").textValue())
        .isEqualTo("kernelfit.io/not-validated");
    assertThat(
            yaml("L4", "cluster-autoscaler")
                .get("tags")
                .get("k8s.io/cluster-autoscaler/node-template/label/kernelfit.io/sm")
                .textValue())
        .isEqualTo("89");
  }

  @Test
  void aFlavorSelectsNoLabelThatTheAgentWillChange() throws IOException {
    assertThat(yaml("L4", "kueue").at("/spec/nodeLabels").fieldNames())
        .toIterable()
        .hasSizeLessThanOrEqualTo(8)
        .contains("kernelfit.io/sm", "kernelfit.io/sm-89")
        .doesNotContain("kernelfit.io/validated", "kernelfit.io/memory-mib");
  }

  @Test
  void warnsWhenTheMemoryIsNotKnown() {
    assertThat(kernelfit("pool-labels", "8.9", "--driver", "580").succeeded().err())
        .contains("--memory-mib");
  }

  private static JsonNode yaml(String gpu, String tool) throws IOException {
    return new YAMLMapper()
        .readTree(
            kernelfit("pool-labels", gpu, "--driver", "580", "--for", tool).succeeded().out());
  }
}
