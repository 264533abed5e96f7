package io.kernelfit.scanner.tree;

import static io.kernelfit.scanner.fixture.Samples.sm89;
import static io.kernelfit.scanner.fixture.Samples.sm90;
import static io.kernelfit.scanner.fixture.Scans.code;
import static io.kernelfit.scanner.fixture.Scans.stack;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.inventory.CondaRecord;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.scanner.fixture.Samples;
import io.kernelfit.scanner.fixture.Scans;
import io.kernelfit.scanner.fixture.Tar;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayersTest {

  private static Tar base() {
    return new Tar().file("app/k", sm89()).file("app2/k", sm89());
  }

  @Test
  void aLaterLayerOverwritesAFileWithAnything() throws IOException {
    assertThat(code(stack(base(), new Tar().file("./app/k", sm90()))))
        .containsExactly("/app/k sm_90", "/app2/k sm_89");
    for (Tar upper :
        List.of(
            new Tar().file("/app/k", "text"),
            new Tar().file("app/k", ""),
            new Tar().directory("app/k"),
            new Tar().symlink("app/k", "/dev/null"),
            new Tar().file("app", "no longer a directory"),
            new Tar().file("../x/../app//k", "text"))) {
      assertThat(code(stack(base(), upper))).containsExactly("/app2/k sm_89");
    }
  }

  @Test
  void aDirectoryMergesWithTheOneBelow() throws IOException {
    assertThat(code(stack(base(), new Tar().directory("app").file("app/other", "x")))).hasSize(2);
  }

  @Test
  void whiteoutsHideFilesAndDirectoriesButNotTheirNamesakes() throws IOException {
    for (String whiteout : List.of("app/.wh.k", ".wh.app", "app/.wh..wh..opq")) {
      assertThat(code(stack(base(), new Tar().file(whiteout, ""))))
          .containsExactly("/app2/k sm_89");
    }
    assertThat(code(stack(base(), new Tar().file(".wh..wh..opq", "")))).isEmpty();
  }

  @Test
  void aWhiteoutSparesItsOwnLayerWhereverItComes() throws IOException {
    Tar upper =
        new Tar().file("app/new", sm90()).file("app/.wh..wh..opq", "").file("app/.wh.new", "");
    assertThat(code(stack(base(), upper))).containsExactly("/app/new sm_90", "/app2/k sm_89");
  }

  @Test
  void theLastOfTwoEntriesInALayerWins() throws IOException {
    assertThat(code(stack(base().file("app/k", "text").file("app2", "text")))).isEmpty();
  }

  @Test
  void aHardLinkKeepsCodeWhoseFirstNameIsDeleted() throws IOException {
    Tar lower = new Tar().file("pkgs/k", sm89()).hardLink("env/k", "./pkgs/k");
    assertThat(
            code(stack(lower, new Tar().hardLink("copy", "env/k"), new Tar().file(".wh.pkgs", ""))))
        .containsExactly("/copy sm_89", "/env/k sm_89");
  }

  @Test
  void pathsLeadThroughDirectoryLinksOfLowerLayers() throws IOException {
    Tar lower =
        new Tar().symlink("lib", "usr/lib").file("usr/lib/a", sm89()).file("usr/lib/b", sm89());
    Tar upper = new Tar().file("lib/a", "text").file("lib/.wh.b", "").file("lib/c", sm90());
    assertThat(code(stack(lower, upper))).containsExactly("/usr/lib/c sm_90");
  }

  @Test
  void aRealDirectoryReplacesALink() throws IOException {
    Tar lower = new Tar().symlink("lib", "usr/lib").file("usr/lib/a", sm89());
    assertThat(code(stack(lower, new Tar().directory("lib").file("lib/a", sm90()))))
        .containsExactly("/lib/a sm_90", "/usr/lib/a sm_89");
  }

  @Test
  void keepsOnlyTheLinksThatLeadToCode() throws IOException {
    Inventory inventory =
        stack(
            new Tar()
                .file("usr/local/cuda-12.9/k", sm89())
                .symlink("usr/local/cuda", "/etc/alternatives/cuda")
                .symlink("etc/alternatives/cuda", "../../usr/local/cuda-12.9")
                .symlink("loop", "loop")
                .symlink("bin/sh", "dash"));
    assertThat(inventory.links())
        .isEqualTo(
            Map.of(
                "/usr/local/cuda",
                "/usr/local/cuda-12.9",
                "/etc/alternatives/cuda",
                "/usr/local/cuda-12.9"));
    assertThat(inventory.realPath("/usr/local/cuda/./lib/../k"))
        .isEqualTo("/usr/local/cuda-12.9/k");
  }

  @Test
  void longAndUnusualNamesSurvive() throws IOException {
    String path = "d/".repeat(200) + "größe 1";
    assertThat(code(stack(new Tar().file(path, sm89())))).containsExactly("/" + path + " sm_89");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gnu", "pax", "pax --sparse-version=0.1"})
  void readsTheSparseFilesOfGnuTar(String format, @TempDir Path directory) throws IOException {
    Samples.shell(
        directory,
        "cp $TESTDATA/modules/cuda13.0-sm_89.fatbin k; cat k >holes; truncate -s 9M holes; echo x >>holes;"
            + "tar --sparse --format="
            + format
            + " -cf layer.tar holes k");
    assertThat(code(Scans.scan(directory + "/layer.tar")))
        .containsExactly("/holes sm_89", "/k sm_89");
  }

  @Test
  void readsTheLoadersDirectoriesInItsOrder() throws IOException {
    Tar layer =
        new Tar()
            .file(
                "etc/ld.so.conf", "/first\ninclude ld.so.conf.d/*.conf\ninclude /etc/ld.so.conf\n")
            .file("etc/ld.so.conf.d/b.conf", "\uFEFF/b # comment\r\n")
            .file("etc/ld.so.conf.d/00-compat.conf", "/usr/local/cuda/compat")
            .file("etc/ld.so.conf.d/off.conf.disabled", "/off");
    assertThat(stack(layer).libraryDirs())
        .containsExactly("/first", "/usr/local/cuda/compat", "/b");
  }

  @Test
  void readsCondaRecordsAboutCudaOnly() throws IOException {
    Tar layer =
        new Tar()
            .file(
                "opt/env/conda-meta/cuda-arch-8.0-0.json",
                """
                {"files": [{"name": "x"}], "name": "cuda-arch", "version": "8.0",
                 "depends": ["python"], "constrains": ["__cuda_arch >=8.0"]}
                """)
            .file("opt/env/conda-meta/zlib-1-0.json", "{\"name\": \"zlib\", \"depends\": []}")
            .file("opt/env/conda-meta/broken.json", "{\"name\": ");
    assertThat(stack(layer).conda())
        .containsExactly(
            new CondaRecord("/opt/env", "cuda-arch", "8.0", List.of("__cuda_arch >=8.0")));
  }
}
