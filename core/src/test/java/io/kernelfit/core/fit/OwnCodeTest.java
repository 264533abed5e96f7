package io.kernelfit.core.fit;

import static io.kernelfit.core.fit.Images.file;
import static io.kernelfit.core.fit.Images.gpu;
import static io.kernelfit.core.fit.Images.judge;
import static io.kernelfit.core.fit.Verdict.INCOMPATIBLE;
import static io.kernelfit.core.fit.Verdict.JIT;
import static io.kernelfit.core.fit.Verdict.NATIVE;
import static io.kernelfit.core.fit.Verdict.PARTIAL;
import static io.kernelfit.core.fit.Verdict.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.inventory.GpuFile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The general rules, for code that the catalog does not know. */
class OwnCodeTest {

  @Test
  void sm89CodeNeverLandsOnAmpere() {
    assertThat(judge(file("/app/train", "sm_89")).explain(gpu("8.0")))
        .isEqualTo(
            new Fit(
                INCOMPATIBLE,
                "/app/train has sm_89 only",
                209,
                "rebuild with -gencode arch=compute_80,code=sm_80",
                List.of("/app/train"),
                List.of("/app/train")));
  }

  @Test
  void stubsAndLinkTimeIrCountForNothing() {
    Judgement program = judge(file("/app/train", "sm_75 stub", "lto_75", "sm_89"));
    assertThat(program.verdict(gpu("7.5"))).isEqualTo(INCOMPATIBLE);
    assertThat(program.verdict(gpu("8.9"))).isEqualTo(NATIVE);
    assertThat(judge(file("/app/host", "sm_75 stub")).verdict(gpu("8.9"))).isEqualTo(UNKNOWN);
  }

  @Test
  void eachModuleAndEachFileMustLoad() {
    assertThat(judge(file("/app/train", "sm_80 sm_90", "sm_90")).verdict(gpu("8.0")))
        .isEqualTo(INCOMPATIBLE);
    Fit two = judge(file("/app/a", "sm_80 sm_90"), file("/app/b", "sm_90")).explain(gpu("8.0"));
    assertThat(two.verdict()).isEqualTo(INCOMPATIBLE);
    assertThat(two.files()).containsExactly("/app/b");
  }

  @Test
  void aLinkedModuleFallsBackOnTheRelocatablePtx() {
    Judgement program =
        judge(file("/app/train", "cuda 12.9", "2 __nv_relfatbin sm_80 compute_80", "sm_80"));
    assertThat(program.verdict(gpu("8.6"))).isEqualTo(NATIVE);
    assertThat(program.verdict(gpu("9.0"))).isEqualTo(JIT);
    assertThat(program.explain(gpu("9.0", "12.2")).expectedError()).isEqualTo(222);
  }

  @Test
  void theFallbackNeedsPtxForDeviceFunctionsToo() {
    GpuFile program =
        file("/app/train", "__nv_relfatbin sm_80 compute_80", "__nv_relfatbin sm_80 stub", "sm_80");
    assertThat(judge(program).verdict(gpu("9.0"))).isEqualTo(INCOMPATIBLE);
  }

  /** Each as an H100 ran it. */
  @Test
  void otherRelocatableBuildsFareAsMeasured() {
    assertThat(
            judge(file("/no-ptx", "sm_80", "__nv_relfatbin sm_80"))
                .explain(gpu("9.0"))
                .expectedError())
        .isEqualTo(500);
    assertThat(judge(file("/relinked", "sm_80", "__nv_relfatbin sm_80 sm_90")).verdict(gpu("9.0")))
        .isEqualTo(NATIVE);
    assertThat(judge(file("/lto", "sm_80", "__nv_relfatbin compute_80 lto_80")).verdict(gpu("9.0")))
        .isEqualTo(JIT);
    GpuFile ptxOnly =
        file(
            "/ptx-only",
            "__nv_relfatbin compute_80",
            "__nv_relfatbin sm_90 compute_121 family=cnprtCnpv2TranslateError");
    assertThat(
            judge(Images.withEnv(Map.of("CUDA_FORCE_PTX_JIT", "1")), ptxOnly).verdict(gpu("9.0")))
        .isEqualTo(JIT);
  }

  @Test
  void specialisedModulesAreOptionalOnlyBesideGeneralOnes() {
    GpuFile both = file("/app/libops.so", "sm_80 sm_90", "sm_90a");
    assertThat(judge(both).verdict(gpu("8.0"))).isEqualTo(PARTIAL);
    assertThat(judge(both).verdict(gpu("9.0"))).isEqualTo(NATIVE);
    assertThat(judge(Images.requiring("ops"), both).verdict(gpu("8.0"))).isEqualTo(INCOMPATIBLE);
    assertThat(
            judge(file("/app/libops.so", "sm_90a"), file("/app/other", "sm_80"))
                .verdict(gpu("8.0")))
        .isEqualTo(INCOMPATIBLE);
  }

  @Test
  void aPythonPackageCountsAsOneLibrary() {
    Judgement image =
        judge(
            file("/v/site-packages/ops/_C.so", "sm_80 sm_90"),
            file("/v/site-packages/ops/_hopper.so", "sm_90a"));
    assertThat(image.verdict(gpu("8.0"))).isEqualTo(PARTIAL);
  }

  @Test
  void aSmallMinorityMayRaiseALargeLibrarysFloor() {
    assertThat(
            judge(file("/lib/libbig.so", "40 sm_75 sm_80 sm_90", "2 sm_80 sm_90"))
                .verdict(gpu("7.5")))
        .isEqualTo(PARTIAL);
    assertThat(
            judge(file("/lib/libbig.so", "40 sm_75 sm_80 sm_90", "30 sm_80 sm_90"))
                .verdict(gpu("7.5")))
        .isEqualTo(INCOMPATIBLE);
    assertThat(judge(file("/lib/libsmall.so", "3 sm_75 sm_90", "sm_90")).verdict(gpu("7.5")))
        .isEqualTo(INCOMPATIBLE);
    assertThat(judge(file("/lib/libbig.so", "40 sm_75 sm_80 sm_90", "sm_80")).verdict(gpu("7.5")))
        .isEqualTo(INCOMPATIBLE);
  }

  @Test
  void aModuleWithASiblingThatLoadsIsExcused() {
    Judgement program = judge(file("/app/pick", "sm_80 sibling=sm_90", "sm_90 sibling=sm_80"));
    assertThat(program.verdict(gpu("8.6"))).isEqualTo(NATIVE);
    assertThat(program.verdict(gpu("9.0"))).isEqualTo(NATIVE);
    assertThat(program.verdict(gpu("7.5"))).isEqualTo(INCOMPATIBLE);
  }

  @Test
  void staticCublasDoesNotExcuseTheProgramsOwnModule() {
    Judgement program =
        judge(
            file(
                "/app/gemm",
                "contains cublas cublasLt",
                "sm_89 family=fill",
                "60 sm_75 sm_80 sm_90 compute_90 family=cublasLt",
                "300 sm_80 family=sm80_xmma",
                "300 sm_90a family=nvjet_hsh"));
    assertThat(program.verdict(gpu("8.0"))).isEqualTo(INCOMPATIBLE);
    assertThat(program.verdict(gpu("8.9"))).isEqualTo(NATIVE);
    assertThat(program.targets()).hasToString("[sm_89]");
  }

  @Test
  void aChoiceThatCannotBeSeenIsUnknownAndNeverNative() {
    Judgement library = judge(file("/app/libkernels.so", "100 sm_80", "100 sm_90"));
    assertThat(library.verdict(gpu("9.0"))).isEqualTo(UNKNOWN);
    assertThat(library.verdict(gpu("7.5"))).isEqualTo(INCOMPATIBLE);
  }

  @Test
  void oneOfSeveralBuildsOfALibraryIsEnough() {
    Judgement image =
        judge(file("/app/k.sm_80.cubin", "sm_80"), file("/app/k.sm_90.cubin", "sm_90"));
    assertThat(image.verdict(gpu("9.0"))).isEqualTo(NATIVE);
    assertThat(image.verdict(gpu("7.5"))).isEqualTo(INCOMPATIBLE);
  }

  @Test
  void theCommandChoosesAmongBuildsOfAProgram() {
    GpuFile[] builds = {file("/app/run-sm80", "sm_80"), file("/app/run-sm90", "sm_90")};
    assertThat(judge(builds).verdict(gpu("9.0"))).isEqualTo(UNKNOWN);
    assertThat(
            judge(Images.running("sh", "-c", "cd /; /app/run-sm80 -v"), builds).verdict(gpu("9.0")))
        .isEqualTo(INCOMPATIBLE);
    assertThat(judge(Images.running("run-sm90"), builds).verdict(gpu("9.0"))).isEqualTo(NATIVE);
  }

  @Test
  void theIgnoreLineLiftsTheRefusal() {
    GpuFile[] files = {file("/app/train", "sm_80"), file("/opt/tools [old]/bench", "sm_52")};
    List<String> line = judge(files).explain(gpu("8.0")).ignore();
    assertThat(judge(Images.ignoring(line), files).verdict(gpu("8.0"))).isEqualTo(NATIVE);
  }

  @Test
  void aFilesNameCannotSteerATerminal() {
    assertThat(judge(file("/app/\u001b]0;x\u0007\ntrain", "sm_89")).explain(gpu("8.0")).reason())
        .isEqualTo("/app/?]0;x? train has sm_89 only");
  }
}
