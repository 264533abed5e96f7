package io.kernelfit.core.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HipDiagnosisTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          RuntimeError: HIP error: invalid device function                                    | WrongArchitecture | hipErrorInvalidDeviceFunction
          "hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"       | WrongArchitecture | hipErrorNoBinaryForGpu
          torch.AcceleratorError: HIP error: no kernel image is available for execution on the device | WrongArchitecture | hipErrorNoBinaryForGpu
          ROCm error: invalid device function                                                 | WrongArchitecture | hipErrorInvalidDeviceFunction
          hipModuleLoad(&m, path) failed with error 218                                       | WrongArchitecture | hipErrorInvalidKernelFile
          rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: Illegal seek for GPU arch : gfx1103 | WrongArchitecture |
          Memory access fault by GPU node-2 (Agent handle: 0x55d0) on address 0x7f00.          | ProgramSticky     | hipErrorIllegalAddress
          torch.OutOfMemoryError: HIP out of memory. Tried to allocate 2.00 GiB.              | Program           | hipErrorOutOfMemory
          RuntimeError: No HIP GPUs are available                                             | Node              | hipErrorNoDevice
          hipMemcpy: hipErrorECCNotCorrectable                                                | Node              | hipErrorECCNotCorrectable
          ImportError: libamdhip64.so.6: cannot open shared object file                       | Build             |
          """)
  void namesTheFaultInHipsWords(String line, String kind, String error) {
    Diagnosis diagnosis = Diagnosis.of("starting\n" + line + "\n", 1, false).orElseThrow();

    assertThat(diagnosis.kind()).hasToString(kind);
    assertThat(diagnosis.errorName()).isEqualTo(error);
    assertThat(diagnosis.cause() + diagnosis.fix())
        .doesNotContainIgnoringCase("cuda")
        .doesNotContainIgnoringCase("nvidia");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shipment error: invalid argument",
        "chip error 98",
        "ls: cannot access /dev/kfd: No such file or directory",
        "rocblaslt error: Could not load /opt/rocm/lib/hipblaslt/library/TensileLibrary_lazy_gfx1030.dat",
        "relationship failed: out of memory",
        "loading rocm/pytorch: 209 layers"
      })
  void otherLinesAreNotHips(String line) {
    assertThat(Diagnosis.of(line, 1, false)).isEmpty();
  }
}
