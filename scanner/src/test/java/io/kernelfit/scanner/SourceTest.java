package io.kernelfit.scanner;

import static io.kernelfit.scanner.fixture.Scans.assertFails;
import static io.kernelfit.scanner.fixture.Scans.code;
import static io.kernelfit.scanner.fixture.Scans.scan;
import static io.kernelfit.scanner.io.ScanException.Kind.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.kernelfit.scanner.fixture.Samples;
import io.kernelfit.scanner.image.ImageReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTest {

  @ParameterizedTest
  @CsvSource({
    "ubuntu, docker.io/library/ubuntu:latest",
    "' nvidia/cuda:12.9.1-base ', docker.io/nvidia/cuda:12.9.1-base",
    "index.docker.io/ubuntu:24.04, docker.io/library/ubuntu:24.04",
    "docker://Registry.Example:5000/a/b__c, registry.example:5000/a/b__c:latest",
    "localhost/app:V1, localhost/app:V1",
    "[::1]:5000/app, [::1]:5000/app:latest"
  })
  void fillsInDockersDefaults(String typed, String meant) {
    assertThat(Source.parse(typed)).isInstanceOf(Source.Registry.class).hasToString(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "App",
        "a/../b",
        "a b",
        "app:",
        "app@sha256:abc",
        "https://r.example/a",
        "r.example:99999/a",
        "r.example/a?x=1",
        "oci:"
      })
  void refusesWhatIsNoSource(String typed) {
    assertThatIllegalArgumentException().isThrownBy(() -> Source.parse(typed));
  }

  @Test
  void aMissingFileIsNotLookedForInARegistry() {
    assertThat(Source.parse("build/libk.so.1")).isInstanceOf(Source.LocalPath.class);
    assertFails(NOT_FOUND, "no such file", () -> scan("./missing"));
  }

  @ParameterizedTest
  @CsvSource({
    "*, true",
    "eu.example.com, true",
    "https://EU.example.com/, true",
    "*.example.com/team, true",
    "**.com/*/app, true",
    "eu.example.com/**, true",
    "*.com, false",
    "example.com, false",
    "eu.example.co, false",
    "eu.example.com:5000, false",
    "eu.example.com/tea, false",
    "eu.example.com/team/app/x, false",
    "**app, false",
    "'', false"
  })
  void aPatternMatchesWholeNames(String pattern, boolean matches) {
    assertThat(ImageReference.parse("eu.example.com/team/app:1").matches(pattern))
        .isEqualTo(matches);
  }

  @Test
  void aDirectoryIsARootWhoseLinksMayLeadToFilesOutside(@TempDir Path temp) throws IOException {
    Path root = Files.createDirectory(temp.resolve("with: colon"));
    Path outside = Files.write(temp.resolve("outside"), Samples.sm90());
    Files.write(root.resolve("k"), Samples.sm89());
    Files.createSymbolicLink(root.resolve("linked"), outside);
    Files.createSymbolicLink(root.resolve("alias"), Path.of("/k"));
    Files.createSymbolicLink(root.resolve("up"), temp);
    assertThat(code(scan(root.toString()))).containsExactly("/k sm_89", "/linked sm_90");
    assertThat(scan(root.toString()).links()).isEqualTo(Map.of("/alias", "/k"));
    assertThat(code(scan(outside.toString()))).containsExactly(outside + " sm_90");
  }
}
