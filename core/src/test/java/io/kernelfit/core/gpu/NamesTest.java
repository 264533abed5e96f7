package io.kernelfit.core.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** GPUs and drivers as people and tools name them. */
class NamesTest {

  @ParameterizedTest
  @CsvSource({
    "8.9, sm89, 8.9, DATACENTER,",
    "SM_120a, sm120, 12.0, DATACENTER,",
    "l4, l4, 8.9, DATACENTER, 23034",
    "Tesla-T4, t4, 7.5, DATACENTER, 15360",
    "NVIDIA A100-SXM4-80GB, a100, 8.0, DATACENTER, 81920",
    "nvidia-tesla-a100, a100, 8.0, DATACENTER, 40960",
    "NVIDIA A10G, a10g, 8.6, DATACENTER, 23028",
    "NVIDIA H100 80GB HBM3, h100, 9.0, DATACENTER, 81559",
    "Tesla V100-SXM2-32GB, v100, 7.0, DATACENTER, 32768",
    "NVIDIA GH200 480GB, gh200, 9.0, DATACENTER, 97871",
    "GB300, gb300, 10.3, DATACENTER,",
    "Jetson Orin Nano Super, orin, 8.7, DATACENTER,",
    "NVIDIA® GeForce RTX™ 4090, rtx4090, 8.9, GEFORCE,",
    "rtx3090ti, rtx3090ti, 8.6, GEFORCE,",
    "GeForce GTX 1660 SUPER, gtx1660super, 7.5, GEFORCE,",
    "NVIDIA RTX A1000 Laptop GPU, rtxa1000, 8.6, WORKSTATION,",
    "NVIDIA RTX 4000 SFF Ada Generation, rtx4000sffada, 8.9, WORKSTATION,",
    "Quadro RTX 4000, rtx4000, 7.5, WORKSTATION,",
    "NVIDIA T400, t400, 7.5, WORKSTATION,",
    "NVIDIA RTX PRO 6000 Blackwell Workstation Edition, rtxpro6000, 12.0, WORKSTATION,",
  })
  void knowsAGpuByNumberOrProduct(
      String typed, String name, String capability, GpuClass gpuClass, Integer memory) {
    assertThat(GpuModel.parse(typed))
        .isEqualTo(GpuModel.nvidia(name, ComputeCapability.parse(capability), gpuClass, memory));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "8",
        "12",
        "8.10",
        "RTX 6000",
        "Blackwell",
        "MI9000",
        "L5",
        "A100 H100",
        "8.0 9.0"
      })
  void guessesNoGpu(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> GpuModel.parse(typed))
        .withMessageContaining("compute capability");
  }

  @Test
  void shortensNamesThatItDoesNotKnow() {
    assertThat(GpuModel.shortName("NVIDIA R900-SXM7-288GB")).isEqualTo("r900");
  }

  @ParameterizedTest
  @CsvSource({
    "12.2, 12.2",
    "535, 12.2",
    "R535, 12.2",
    "535.104.05, 12.2",
    "551.61, 12.4",
    "CUDA 13, 13.0",
    "13000, 13.0",
    "620, 13.4"
  })
  void knowsADriverByBranchOrCudaVersion(String typed, String cuda) {
    assertThat(Drivers.parse(typed)).hasToString(cuda);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "latest", "122", "53.5", "12,2", "5350"})
  void guessesNoDriver(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Drivers.parse(typed))
        .withMessageContaining("535.104.05");
  }
}
