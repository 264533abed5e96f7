package io.kernelfit.placement.labels;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.GpuClass;
import io.kernelfit.placement.labels.NodeProfile.Gpu;
import io.kernelfit.placement.labels.NodeProfile.Validation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodeLabelsTest {
  private static final NodeProfile MIXED =
      new NodeProfile(
          List.of(
              new Gpu("RTX 4090", ComputeCapability.parse("8.9"), GpuClass.GEFORCE, 24564),
              new Gpu("t4", ComputeCapability.parse("7.5"), GpuClass.DATACENTER, 15360)),
          CudaVersion.parse("13.0"),
          true,
          "amd64",
          Validation.TRUE,
          Set.of("fp16"));

  @Test
  void aMixedNodeListsEveryArchitectureAndItsLowest() {
    assertThat(NodeLabels.of(MIXED).toString().replace("kernelfit.io/", ""))
        .isEqualTo(
            "{class-datacenter=13.0, class-geforce=13.0, cuda-arch=7.5, cuda-driver=13000, feature-fp16=true, memory-mib=15360,"
                + " mixed=75-89, product=t4_rtx-4090, sm=75, sm-75=13.0, sm-89=13.0-geforce, sm-max=89, validated=true}");
  }

  @Test
  void labelsReadBackAsTheSameDevices() {
    assertThat(NodeLabels.read(NodeLabels.of(MIXED)).orElseThrow().devices())
        .containsExactlyInAnyOrderElementsOf(MIXED.devices());
  }

  @Test
  void damagedLabelsDescribeNoNode() {
    assertThat(
            NodeLabels.read(Map.of("kernelfit.io/sm-89", "x", "kernelfit.io/cuda-driver", "new")))
        .isEmpty();
  }

  @Test
  void everyKeyThatIsWrittenIsKnownAsOursAndNoOther() {
    NodeProfile odd =
        new NodeProfile(
            List.of(
                new Gpu("", ComputeCapability.parse("9.5"), GpuClass.WORKSTATION, 1),
                new Gpu("", ComputeCapability.parse("14.0"), GpuClass.DATACENTER, 1)),
            CudaVersion.parse("15.0"),
            false,
            "ppc64le",
            Validation.PENDING,
            Set.of());

    assertThat(NodeLabels.of(MIXED).keySet()).allMatch(NodeLabels::isOurs);
    assertThat(NodeLabels.of(odd).keySet()).allMatch(NodeLabels::isOurs);
    assertThat(List.of("kernelfit.io/simulated", "kernelfit.io/smoke", "nvidia.com/gpu.product"))
        .noneMatch(NodeLabels::isOurs);
  }

  @Test
  void olderFeatureDiscoveryLabelsAndMigProfilesAreRead() {
    Map<String, String> derived =
        FeatureDiscovery.derive(
            Map.of(
                "nvidia.com/gpu.compute.major",
                "8",
                "nvidia.com/gpu.compute.minor",
                "0",
                "nvidia.com/cuda.runtime.major",
                "12",
                "nvidia.com/cuda.runtime.minor",
                "2",
                "nvidia.com/gpu.memory",
                "81920",
                "nvidia.com/mig-1g.10gb.memory",
                "9728"));

    assertThat(derived)
        .containsEntry(LabelKeys.CUDA_DRIVER, "12020")
        .containsEntry(LabelKeys.MEMORY_MIB, "9728")
        .containsEntry(LabelKeys.VALIDATED, "pending");
  }
}
