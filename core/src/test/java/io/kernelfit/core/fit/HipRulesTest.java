package io.kernelfit.core.fit;

import static io.kernelfit.core.fit.Images.file;
import static io.kernelfit.core.fit.Images.gpu;
import static io.kernelfit.core.fit.Images.judge;
import static io.kernelfit.core.fit.Images.withEnv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelfit.core.archlist.ArchList;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.core.inventory.GpuFile;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HipRulesTest {
  private static final String TORCH = "/venv/lib/python3.12/site-packages/torch/lib/";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              gfx1100                            | gfx1100         |                                 | Native
              gfx1100                            | gfx1101         |                                 | Incompatible
              gfx942                             | gfx950          |                                 | Incompatible
              gfx90a                             | gfx90a:xnack+   |                                 | Native
              gfx90a:xnack-                      | MI210           |                                 | Native
              gfx90a:xnack+                      | MI210           |                                 | Incompatible
              gfx90a:xnack+                      | MI210           | HSA_XNACK=1                     | Native
              gfx90a:xnack-                      | MI210           | HSA_XNACK=1                     | Incompatible
              gfx90a:xnack-                      | gfx90a:xnack+   | HSA_XNACK=0                     | Native
              gfx908:xnack-                      | MI100           | HSA_XNACK=1                     | Native
              gfx906:sramecc-                    | gfx906          |                                 | Incompatible
              gfx906:xnack-:sramecc-             | gfx906:sramecc- |                                 | Native
              gfx90c:xnack-                      | gfx90c          |                                 | Incompatible
              gfx9-generic                       | gfx906          |                                 | Native
              gfx9-generic                       | gfx90a          |                                 | Incompatible
              gfx9-4-generic                     | MI355X          |                                 | Native
              gfx11-generic                      | gfx1151         |                                 | Native
              gfx11-generic                      | gfx1200         |                                 | Incompatible
              gfx942;amdgcnspirv                 | gfx1201         |                                 | Jit
              gfx942;amdgcnspirv                 | MI300X          |                                 | Native
              gfx1030                            | gfx1032         | HSA_OVERRIDE_GFX_VERSION=10.3.0 | Native
              gfx1032                            | gfx1032         | HSA_OVERRIDE_GFX_VERSION=10.3.0 | Incompatible
              gfx1030;gfx942                     | gfx942          | HSA_OVERRIDE_GFX_VERSION=10.3.0 | Incompatible
              gfx90a                             | gfx90a          | HSA_OVERRIDE_GFX_VERSION=9.0.10 | Native
              gfx900:xnack-                      | gfx90c          | HSA_OVERRIDE_GFX_VERSION=9.0.0  | Native
              gfx906                             | gfx90c          | HSA_OVERRIDE_GFX_VERSION=9.0.6  | Incompatible
          gfx1012                            | gfx1010         | HSA_OVERRIDE_GFX_VERSION=10.1.2 | Incompatible
          gfx1151                            | gfx1100         | HSA_OVERRIDE_GFX_VERSION=11.5.1 | Incompatible
          gfx1151                            | gfx1150         | HSA_OVERRIDE_GFX_VERSION=11.5.1 | Native
          gfx950                             | gfx942          | HSA_OVERRIDE_GFX_VERSION=9.5.0  | Incompatible
              gfx1030                            | gfx1030         | HSA_OVERRIDE_GFX_VERSION=gfx1030| Incompatible
              gfx942                             | H100            |                                 | Incompatible
              sm_90,compute_90                   | MI300X          |                                 | Incompatible
              sm_90 gfx942                       | MI300X          | CUDA_FORCE_PTX_JIT=1            | Native
              sm_90 gfx942                       | H100            | HSA_OVERRIDE_GFX_VERSION=10.3.0 | Native
          """)
  void verdicts(String builtFor, String gpu, String variable, String verdict) {
    var env =
        variable == null
            ? Map.<String, String>of()
            : Map.of(variable.split("=", 2)[0], variable.split("=", 2)[1]);
    Judgement judgement = Judge.declared(builtFor, null, withEnv(env));

    assertThat(judgement.verdict(device(gpu))).hasToString(verdict);
    assertThat(judgement.explain(device(gpu)).verdict()).hasToString(verdict);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gfx90a:xnack-;gfx942",
        "GFX942, gfx90a:xnack-",
        "PYTORCH_ROCM_ARCH=\"gfx90a:xnack-;gfx942\"",
        "-DGPU_TARGETS='gfx90a:xnack-;gfx942'",
        "ENV AMDGPU_TARGETS gfx942 gfx90a:xnack-",
        "-DCMAKE_HIP_ARCHITECTURES:STRING=gfx942;gfx90a:xnack-",
        "--offload-arch=gfx90a:xnack-,gfx942",
        "hipcc -O3 --offload-arch=gfx942 --offload-arch=gfx90a:xnack- -o gfx1100.out a.hip",
        "hipcc --offload-arch=gfx942,gfx90a:xnack- a.hip",
        "['gfx90a:xnack-', 'gfx942']",
        "gfx90a:xnack-:gfx942"
      })
  void listsAsPeopleTypeThem(String list) {
    assertThat(ArchList.parse(list, null).targets())
        .map(Target::toString)
        .containsExactly("gfx90a:xnack-", "gfx942");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gfx110X                | not an AMD processor
          gfx90a:xnack           | with + or -
          gfx90a:xnack+:xnack-   | at most once
          GPU_TARGETS=all        | names no AMD processor
          --offload-arch=native  | depends on the machine
          gfx90a -mxnack         | write the feature into the target
          """)
  void badLists(String list, String message) {
    assertThatThrownBy(() -> ArchList.parse(list, null)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "AMD Instinct MI300X OAM,mi300x,gfx942:sramecc+:xnack-",
    "AMD_Instinct_MI250X,mi250x,gfx90a:sramecc+:xnack-",
    "Radeon RX 7900 XTX,rx7900,gfx1100",
    "rx7900xtx,rx7900,gfx1100",
    "AMD Radeon 780M Graphics,radeon780m,gfx1103",
    "gfx1032 GPU,gfx1032,gfx1032"
  })
  void products(String typed, String name, String device) {
    assertThat(GpuModel.parse(typed).name()).isEqualTo(name);
    assertThat(device(typed)).hasToString(device);
  }

  @Test
  void aWrongXnackModeNamesTheVariable() {
    Fit fit = judge(file("/app/run", "gfx90a:xnack+")).explain(device("MI250"));

    assertThat(fit.reason())
        .isEqualTo("/app/run has gfx90a:xnack+ only, and the GPU is gfx90a:sramecc+:xnack-");
    assertThat(fit.fix()).isEqualTo("set HSA_XNACK=1, or rebuild with --offload-arch=gfx90a");
    assertThat(fit.expectedError()).isEqualTo(98);
  }

  @ParameterizedTest
  @CsvSource({
    "libamdhip64.so.6.3.60300,Incompatible",
    "libamdhip64.so.5,Incompatible",
    "libamdhip64.so.6.4.60401,Native",
    "libamdhip64.so.6,Native",
    "libamdhip64.so,Native"
  })
  void genericTargetsNeedRocm64(String runtime, String verdict) {
    Judgement judgement =
        judge(file("/app/run", "gfx11-generic"), file("/opt/rocm/lib/" + runtime));

    assertThat(judgement.verdict(device("gfx1101"))).hasToString(verdict);
  }

  @Test
  void theOtherVendorsImageIsToldWhy() {
    Fit onAmd = judge(file("/app/train", "sm_89")).explain(device("MI300X"));
    Fit onNvidia = judge(file("/app/train", "gfx942")).explain(gpu("9.0"));

    assertThat(onAmd.reason())
        .isEqualTo(
            "/app/train has CUDA code (sm_89), which runs on NVIDIA GPUs only, and there is no HIP program");
    assertThat(onAmd.fix()).startsWith("ask for nvidia.com/gpu");
    assertThat(onNvidia.verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(onNvidia.fix()).startsWith("ask for amd.com/gpu");
    assertThat(judge().verdict(device("MI300X"))).isEqualTo(Verdict.UNKNOWN);
  }

  @Test
  void eachVendorIsJudgedByItsOwnCode() {
    Judgement both =
        judge(
            file("/app/libcuda_backend.so", "sm_80"),
            file("/app/libhip_backend.so", "gfx942"),
            file("/app/run", "sm_80", "gfx942"));

    assertThat(Stream.of("A100", "H100", "MI300X", "MI210").map(name -> both.verdict(device(name))))
        .containsExactly(
            Verdict.NATIVE, Verdict.INCOMPATIBLE, Verdict.NATIVE, Verdict.INCOMPATIBLE);
  }

  @Test
  void aPackageWithABuildForEveryRuntimeDoesNotMakeAnImageFitBothVendors() {
    Judgement rocm =
        judge(
            file(TORCH + "libtorch_hip.so", "gfx942"),
            file("/venv/bitsandbytes/libbitsandbytes_cuda124.so", "sm_90", "cuda 12.4"));

    assertThat(rocm.verdict(gpu("9.0"))).isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(rocm.verdict(device("MI300X"))).isEqualTo(Verdict.NATIVE);
  }

  @Test
  void aStrayFileOfTheOtherVendorDoesNotAdmitAFramework() {
    GpuFile rocm = file(TORCH + "libtorch_hip.so", "gfx942");
    GpuFile cuda = file(TORCH + "libtorch_cuda.so", "sm_90", "cuda 12.4");

    assertThat(
            judge(rocm, file("/venv/nvidia/nccl/lib/libnccl.so.2", "sm_90", "cuda 12.4")).vendors())
        .containsExactly(Vendor.AMD);
    assertThat(judge(rocm, file("/venv/foo/k.ptx", "compute_80")).vendors())
        .containsExactly(Vendor.AMD);
    assertThat(judge(cuda, file("/venv/foo/k.hsaco", "gfx942")).vendors())
        .containsExactly(Vendor.NVIDIA);
    assertThat(judge(cuda, file("/usr/lib/librocrand.so.1", "gfx942")).vendors())
        .containsExactly(Vendor.NVIDIA);
  }

  @Test
  void aStrayFileOfTheOtherVendorDoesNotRefuseCodeThatIsCompiledAtRunTime() {
    assertThat(
            judge(file("/app/run", "cuda 12.4"), file("/venv/foo/k.hsaco", "gfx942"))
                .verdict(gpu("8.9")))
        .isEqualTo(Verdict.UNKNOWN);
    assertThat(
            judge(file("/opt/rocm/lib/libamdhip64.so.6"), file("/venv/foo/k.ptx", "compute_80"))
                .verdict(device("MI300X")))
        .isEqualTo(Verdict.UNKNOWN);
  }

  @Test
  void pytorchNeedsRocblasDataToo() {
    Judgement judgement =
        judge(
            file(TORCH + "libtorch_hip.so", "gfx906 gfx942", "needs librocblas.so"),
            file(TORCH + "librocblas.so", "gfx906 gfx942"),
            file(TORCH + "rocblas/library/TensileLibrary_lazy_gfx942.dat", "gfx942"));

    assertThat(judgement.verdict(device("gfx906"))).isEqualTo(Verdict.INCOMPATIBLE);
  }

  @Test
  void rocblasNeedsADataFileForTheProcessor() {
    String library = "/opt/rocm/lib/rocblas/library/";
    Judgement judgement =
        judge(
            file("/app/solve", "gfx90a gfx942 gfx1100", "needs libhipblas.so.2"),
            file("/opt/rocm/lib/libhipblas.so.2"),
            file("/opt/rocm/lib/librocblas.so.4", "gfx90a gfx942 gfx1100"),
            file(library + "TensileLibrary_lazy_gfx90a.dat", "gfx90a"),
            file(library + "TensileLibrary_lazy_gfx942.dat", "gfx942"),
            file(library + "Kernels.so-000-gfx906.hsaco", "gfx906"));

    assertThat(judgement.verdict(device("MI300X"))).isEqualTo(Verdict.NATIVE);
    assertThat(judgement.explain(device("gfx1100")).verdict()).isEqualTo(Verdict.INCOMPATIBLE);
    assertThat(judgement.explain(device("gfx1100")).reason())
        .isEqualTo("rocblas has files for gfx90a, gfx942 only");
  }

  @Test
  void oneCodeObjectForEachProcessorIsOneBuild() {
    Judgement judgement =
        judge(file("/app/add_gfx90a.hsaco", "gfx90a"), file("/app/add_gfx1100.hsaco", "gfx1100"));

    assertThat(judgement.verdict(device("gfx1100"))).isEqualTo(Verdict.NATIVE);
    assertThat(judgement.verdict(device("gfx942"))).isEqualTo(Verdict.INCOMPATIBLE);
  }

  private static Device device(String name) {
    return GpuModel.parse(name).device();
  }
}
