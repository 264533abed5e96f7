package io.kernelfit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.load.CudaLoader;
import io.kernelfit.core.load.JitSwitches;
import io.kernelfit.scanner.ImageScanner;
import io.kernelfit.scanner.ScannerConfig;
import io.kernelfit.scanner.Source;
import io.kernelfit.scanner.auth.Keychain;
import io.kernelfit.scanner.io.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Real nvcc output, through the scanner, against what an H100 did with it. */
class MeasuredModulesTest {

  static Stream<Arguments> rows() throws IOException {
    return Files.readAllLines(Run.TESTDATA.resolve("modules.tsv")).stream()
        .skip(1)
        .map(line -> line.split("\t", -1))
        .map(row -> Arguments.of(row[0], row[3], row[5], row[6]));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("rows")
  void predictsWhatTheDriverReturnedInAllThreeModes(
      String file, String plain, String disabled, String forced) throws IOException {
    if (file.contains("-lto_")) {
      // The driver refuses link-time IR. But a program links it first, so in a verdict it counts
      // for nothing.
      assertThat(
              List.of(
                  load(file, JitSwitches.NONE),
                  load(file, new JitSwitches(false, true)),
                  load(file, new JitSwitches(true, false))))
          .containsExactly(plain, disabled, forced);
      assertThat(
              Stream.of("A=1", "CUDA_DISABLE_PTX_JIT=1", "CUDA_FORCE_PTX_JIT=1")
                  .map(env -> verdict(file, env)))
          .containsOnly("Unknown");
      return;
    }
    assertThat(verdict(file, "A=1")).isEqualTo(expected(plain, disabled.equals("0")));
    assertThat(verdict(file, "CUDA_DISABLE_PTX_JIT=1")).isEqualTo(expected(disabled, true));
    assertThat(verdict(file, "CUDA_FORCE_PTX_JIT=1"))
        .isEqualTo(expected(forced, file.endsWith(".cubin")));
  }

  private static String load(String file, JitSwitches switches) throws IOException {
    try (ImageScanner scanner = new ImageScanner(ScannerConfig.builder().build())) {
      Source source = new Source.LocalPath(Run.TESTDATA.resolve("modules").resolve(file));
      GpuModule module =
          scanner
              .scan(source, Keychain.ANONYMOUS, Optional.empty(), Progress.NONE)
              .inventory()
              .files()
              .getFirst()
              .modules()
              .getFirst();
      return String.valueOf(
          new CudaLoader((CudaDevice) GpuModel.parse("H100").under(Drivers.parse("580")), switches)
              .load(module)
              .error()
              .number());
    }
  }

  private static String expected(String result, boolean machineCode) {
    return !result.equals("0") ? "Incompatible " + result : machineCode ? "Native" : "Jit";
  }

  private static String verdict(String file, String env) {
    return Run.kernelfit(
            "check",
            Run.TESTDATA.resolve("modules").resolve(file),
            "--gpu",
            "H100",
            "--driver",
            "580.178.04",
            "--env",
            env,
            "-o",
            "json")
        .verdict();
  }
}
