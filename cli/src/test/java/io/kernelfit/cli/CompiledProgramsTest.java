package io.kernelfit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that nvcc builds here, from bytes to verdict. */
class CompiledProgramsTest {
  private static final String CUBIN = "-gencode=arch=compute_80,code=sm_80";
  private static final String BOTH = "-gencode=arch=compute_80,code=[sm_80,compute_80]";

  @TempDir static Path directory;

  @BeforeAll
  static void compile() throws Exception {
    Files.writeString(
        directory.resolve("main.cu"),
        "__device__ int f(); __global__ void k(int *o) { *o = f(); } int main() { k<<<1, 1>>>(0); }");
    Files.writeString(directory.resolve("f.cu"), "__device__ int f() { return 1; }");
    Files.writeString(
        directory.resolve("other.cu"), "__global__ void j() {} void other() { j<<<1, 1>>>(); }");
    Files.writeString(
        directory.resolve("alone.cu"), "__global__ void a() {} int main() { a<<<1, 1>>>(); }");
    nvcc(BOTH + " -dc main.cu f.cu");
    nvcc(CUBIN + " -dc f.cu -o f-cubin.o");
    nvcc(CUBIN + " -c other.cu");
    nvcc("-gencode=arch=compute_89,code=sm_89 -c alone.cu");
  }

  @Test
  void theLinkersStubDoesNotAdmitAnOlderGpu() throws Exception {
    nvcc("alone.o -o ada");
    assertThat(verdict("ada", "5.2", "580")).isEqualTo("Incompatible 209");
    assertThat(verdict("ada", "L4", "535")).isEqualTo("Native");
    assertThat(verdict("ada", "L4", "520")).isEqualTo("Incompatible 35");
    assertThat(verdict("alone.o", "L4", "580")).isEqualTo("Native");
  }

  /** The results are those of the same builds by CUDA 13.0 on an H100. */
  @ParameterizedTest
  @CsvSource({
    "main.o f.o, Jit",
    "main.o f-cubin.o, Incompatible 300",
    "main.o f.o other.o, Incompatible 209"
  })
  void relocatableCodeRunsFromPtxOnlyIfEveryObjectHasSome(String objects, String onHopper)
      throws Exception {
    nvcc(BOTH + " " + objects + " -o linked");
    assertThat(verdict("linked", "A100", "580")).isEqualTo("Native");
    assertThat(verdict("linked", "H100", "580")).isEqualTo(onHopper);
  }

  private static String verdict(String file, String gpu, String driver) {
    return Run.kernelfit(
            "check", directory.resolve(file), "--gpu", gpu, "--driver", driver, "-o", "json")
        .verdict();
  }

  private static void nvcc(String arguments) throws Exception {
    String nvcc =
        Objects.requireNonNull(
            System.getenv("NVCC"), "NVCC is not set; run 'make test', or source .local/tools.env");
    Run.program(
            directory,
            Stream.concat(Stream.of(nvcc), Stream.of(arguments.split(" ", -1))).toArray())
        .succeeded();
  }
}
