package io.kernelfit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.fit.Fit;
import io.kernelfit.core.fit.Judge;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.fit.Workload;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.inventory.Launch;
import io.kernelfit.scanner.io.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Cases from public bug reports, each rebuilt as an inventory. */
class FieldCasesTest {
  private static final Set<String> DECIDABLE =
      Set.of("arch", "arch+driver", "driver", "compression", "compat", "require", "env");

  static List<Named<JsonNode>> nvidiaCases() throws IOException {
    return cases("nvidia");
  }

  static List<Named<JsonNode>> amdCases() throws IOException {
    return cases("amd");
  }

  private static List<Named<JsonNode>> cases(String vendor) throws IOException {
    List<Named<JsonNode>> cases = new ArrayList<>();
    for (String line : Files.readAllLines(Run.TESTDATA.resolve("field-cases.jsonl"))) {
      JsonNode report = Json.MAPPER.readTree(line);
      if (report.get("vendor").asText().equals(vendor)
          && DECIDABLE.contains(report.get("decided_by").asText())) {
        cases.add(Named.of(report.get("id").asText(), report));
      }
    }
    return cases;
  }

  @ParameterizedTest
  @MethodSource("nvidiaCases")
  void predictsWhatWasReported(JsonNode report) {
    GpuModel byNumber = GpuModel.parse(report.get("gpu_arch").asText());
    String name = report.get("gpu_name").asText();
    GpuModel gpu =
        name.contains("not seen") ? byNumber : GpuModel.parse(name.replace(" and A30", ""));
    assertThat(gpu.chip()).isEqualTo(byNumber.chip());

    String unstated = report.at("/context/toolkit_major").asText().equals("12") ? "12.6" : "13.0";
    CudaVersion driver =
        Drivers.parse(report.get("driver").asText(report.get("driver_cuda").asText(unstated)));
    Fit fit = Judge.of(image(report), Workload.PLAIN, Catalog.builtIn()).explain(gpu.under(driver));

    String outcome = report.get("outcome").asText();
    assertThat(fit.verdict())
        .isEqualTo(
            outcome.equals("fails")
                ? Verdict.INCOMPATIBLE
                : Verdict.valueOf(outcome.toUpperCase(Locale.ROOT)));
    String number =
        report.get("error").asText("").replaceAll("^([0-9]+) .*|.*error ([0-9]+)$|.+", "$1$2");
    if (!number.isEmpty()) {
      assertThat(fit.expectedError()).hasToString(number);
    }
  }

  @ParameterizedTest
  @MethodSource("amdCases")
  void predictsWhatWasReportedOfAmd(JsonNode report) {
    GpuModel gpu = GpuModel.parse(report.get("gpu_arch").asText());
    assertThat(GpuModel.parse(report.get("gpu_name").asText()).device()).isEqualTo(gpu.device());
    Map<String, String> env =
        report
            .at("/context/env")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
    String builtFor = String.join(";", Json.strings(report.get("built_for_normalised")));

    Fit fit =
        Judge.declared(
                builtFor, null, new Workload(env, List.of(), List.of(), List.of(), List.of()))
            .explain(gpu.device());

    assertThat(fit.verdict())
        .isEqualTo(
            report.get("outcome").asText().equals("fails") ? Verdict.INCOMPATIBLE : Verdict.NATIVE);
    // The reports with 209 are from ROCm 5, which a list of targets does not tell.
    if (report.get("error").asText("").contains("hipErrorInvalidDeviceFunction")) {
      assertThat(fit.expectedError()).isEqualTo(98);
    }
  }

  private static Inventory image(JsonNode report) {
    JsonNode context = report.get("context");
    CudaVersion toolkit =
        report.get("toolkit").isNull() ? null : CudaVersion.parse(report.get("toolkit").asText());
    boolean zstd = report.get("kind").asText().equals("fatbin-compression");
    List<Code> code =
        Json.strings(report.get("built_for_normalised")).stream()
            .map(Target::parse)
            .map(target ->
                new Code(
                    target,
                    toolkit != null && target.form() == Target.Form.PORTABLE
                        ? Drivers.ptx(toolkit)
                        : null,
                    zstd))
            .toList();
    List<GpuFile> files = new ArrayList<>();
    files.add(
        file(
            "/app/main",
            List.of(new GpuModule(GpuModule.Packaging.FATBIN, ".nv_fatbin", code, true, 1)),
            toolkit));
    if (context.path("compat_active").asBoolean()) {
      int branch = Drivers.branch(toolkit == null ? new CudaVersion(12, 9) : toolkit);
      files.add(file("/usr/local/cuda/compat/libcuda.so." + branch + ".1", List.of(), null));
    }
    List<String> searched =
        report.get("why").asText().contains("ld.so.conf")
            ? List.of("/usr/local/cuda/compat")
            : List.of();
    return new Inventory(
        files,
        Map.of("NVIDIA_REQUIRE_CUDA", context.path("require").asText("")),
        Launch.NONE,
        Map.of(),
        searched,
        List.of());
  }

  private static GpuFile file(String path, List<GpuModule> modules, CudaVersion runtime) {
    return new GpuFile(path, 0, GpuFile.Kind.SHARED_LIBRARY, modules, null, List.of(), runtime);
  }
}
