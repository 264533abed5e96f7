package io.kernelfit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged command, as a user starts it. */
class LauncherIT {
  @TempDir Path directory;

  @Test
  void worksThroughASymlinkFromAnotherDirectoryWithABareEnvironment() throws Exception {
    Files.createSymbolicLink(directory.resolve("kf"), Run.ROOT.resolve("bin/kubectl-kernelfit"));
    String script =
        "f=$(printf 'mod\\303\\250le 1.bin'); cp \"$0\" \"$f\"; ./kf check \"$f\" --gpu A100 -o json; s=$?; rm kf \"$f\"; exit $s";
    Run run =
        Run.program(
            directory,
            "env",
            "-i",
            "PATH=/usr/bin:/bin",
            "JAVA_HOME=/nowhere",
            "bash",
            "-c",
            script,
            Run.SM_89);
    assertThat(run)
        .extracting(Run::status, Run::err, Run::verdict)
        .containsExactly(1, "", "Incompatible 209");
    assertThat(run.json().at("/results/0/reason").asText()).contains("modèle 1.bin");
  }

  @Test
  void saysWhatToDoBeforeTheBuild() throws Exception {
    Path copy =
        Files.copy(
            Run.ROOT.resolve("bin/kernelfit"),
            Files.createDirectory(directory.resolve("bin")).resolve("kernelfit"));
    Run run = Run.program(directory, "bash", copy, "--version");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("make build");
  }
}
