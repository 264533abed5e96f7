package io.kernelfit.core.archlist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Target;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchListTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          sm_80,compute_80                                  | sm_80 compute_80
          SM_80 ; Compute_80;                               | sm_80 compute_80
          ['sm_80', 'sm_90a', 'compute_90']                 | sm_80 sm_90a compute_90
          8.0;8.6+PTX                                       | sm_80 sm_86 compute_86
          “8.0 8.6 + ptx”                                   | sm_80 sm_86 compute_86
          9.0a+PTX, 12.0f                                   | sm_90a sm_120f compute_90a
          5.2(5.0) Ampere+PTX                               | sm_52 sm_80 sm_86 compute_86
          export TORCH_CUDA_ARCH_LIST="7.5;10.0"            | sm_75 sm_100
          86                                                | sm_86 compute_86
          90a                                               | sm_90a compute_90a
          75-real;100f-real;121–virtual                     | sm_75 sm_100f compute_121
          -DCMAKE_CUDA_ARCHITECTURES="80-real;90"           | sm_80 sm_90 compute_90
          CUDAARCHS=8.0                                     | sm_80 compute_80
          HERMETIC_CUDA_COMPUTE_CAPABILITIES=sm_70,compute_80 | sm_70 sm_80 compute_80
          -DCOMPUTE_CAPABILITY=75;80                        | sm_75 sm_80 compute_80
          -arch=sm_86                                       | sm_86 compute_86
          nvcc -O3 -arch compute_86 main.cu                 | compute_86
          -arch=sm_90a                                      | sm_90a compute_90 compute_90a
          --gpu-architecture=sm_100f                        | sm_100f compute_100 compute_100f
          -arch=compute_80 -code=sm_80,sm_86                | sm_80 sm_86
          -gencode arch=compute_80,code=sm_90               | sm_90
          -gencode=arch=compute_80,code=[sm_80,compute_80]  | sm_80 compute_80
          --generate-code arch=compute_80,code=\\"sm_80,compute_80\\" | sm_80 compute_80
          -gencode arch=compute_100f,code=sm_103            | sm_103f
          -gencode arch=compute_80,code=lto_80              | lto_80
          -gencode;arch=compute_50,code=sm_50;-gencode;arch=compute_52,code=sm_52 | sm_50 sm_52
          arch=compute_80,code=compute_80                   | compute_80
          --cuda-gpu-arch=sm_70                             | sm_70 compute_70
          -arch=all-major                                   | sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120
          all | sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 sm_100 sm_103 sm_110 sm_120 sm_121 compute_120
          """)
  void eachToolsSpellingHasThatToolsMeaning(String typed, String meant) {
    assertThat(targets(typed)).isEqualTo(meant);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          8.0;86                   | write sm_NN for machine code
          native                   | name the targets
          -arch=native             | name the targets
          all                      | --toolkit
          8,6                      | '8' is not a GPU target
          sm_80a                   | 'a' targets start at sm_90a
          90f                      | 'f' targets at sm_100f
          sm80x                    | is not a GPU target
          -gencode arch=compute_80 | has no code=
          -arch=86                 | not a target such as sm_89
          -O3                      | names no GPU target
          ;;                       | names no GPU target
          """)
  void aDoubtfulListSaysHowToWriteIt(String typed, String advice) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ArchList.parse(typed, null))
        .withMessageContaining(advice);
  }

  @Test
  void aGenerationsNameHasNoPtxAndSaysSo() {
    assertThat(targets("Ampere")).isEqualTo("sm_80 sm_86");
    assertThat(ArchList.parse("Ampere", null).warnings())
        .singleElement()
        .asString()
        .contains("8.6+PTX");
  }

  @Test
  void aListMayComeFromAWindowsFile() {
    assertThat(targets("\uFEFF8.0\r\n8.6\u00A0")).isEqualTo("sm_80 sm_86");
  }

  private static String targets(String typed) {
    return ArchList.parse(typed, new CudaVersion(13, 0)).targets().stream()
        .map(Target::toString)
        .collect(Collectors.joining(" "));
  }
}
