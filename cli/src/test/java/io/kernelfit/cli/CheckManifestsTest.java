package io.kernelfit.cli;

import static io.kernelfit.cli.Run.kernelfit;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code check -f} as a gate: what it must not let pass. */
class CheckManifestsTest {
  private static final String JOB =
      """
      apiVersion: kernelfit.io/v1alpha1
      kind: GpuJob
      metadata: {name: train}
      spec:
        gpu: {builtFor: sm_89}
        template: {spec: {containers: [{name: main, image: train, resources: {limits: {nvidia.com/gpu: 1}}}]}}
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "\n", "---\n# Source: chart/templates/job.yaml\n---\n"})
  void inputWithNoObjectIsAnError(String input) {
    Run run = check(input);

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("no Kubernetes object in standard input");
  }

  @Test
  void objectsThatAskForNoGpuPass() {
    assertThat(check("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}").succeeded().out())
        .contains("No workload there asks for a GPU");
  }

  @Test
  void aFolderNeedsOneObjectAndMayHoldEmptyFiles() throws IOException {
    Files.writeString(folder.resolve("disabled.yaml"), "");
    assertThat(kernelfit("check", "-f", folder, "--gpu", "L4").err())
        .contains("no Kubernetes object in " + folder);

    Files.writeString(folder.resolve("job.yaml"), JOB);
    assertThat(kernelfit("check", "-f", folder, "--gpu", "L4").succeeded().out())
        .contains("GpuJob/train: ok");
  }

  @Test
  void aMistypedKindIsNamed() {
    Run run = check(JOB.replace("GpuJob", "GPUJob"));

    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("GPUJob/train: there is no such kind; write GpuJob");
  }

  private static Run check(String input) {
    return kernelfit(
        input.getBytes(UTF_8), false, new Object[] {"check", "-f", "-", "--gpu", "L4"});
  }
}
