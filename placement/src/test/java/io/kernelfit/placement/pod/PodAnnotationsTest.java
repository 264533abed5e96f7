package io.kernelfit.placement.pod;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelfit.api.job.GpuOptions;
import io.kernelfit.placement.need.Options;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PodAnnotationsTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/opt/**,/lib/*.{a,o}",
        " /opt/** , /lib/*.{a,o},",
        "/opt/**\r\n/lib/*.{a,o}\r\n",
        "[\"/opt/**\", \"/lib/*.{a,o}\"]",
        "- '/opt/**'\n- /lib/*.{a,o}\n"
      })
  void aListReadsTheSameHoweverItIsTyped(String value) {
    assertThat(PodAnnotations.options(Map.of("kernelfit.io/ignore", value)).ignore)
        .containsExactly("/opt/**", "/lib/*.{a,o}");
  }

  @ParameterizedTest
  @CsvSource({
    "jit, never, kernelfit.io/jit is 'never'",
    "features, fp4, kernelfit.io/features is 'fp4'",
    "min-memory, 40, minMemory: '40' is not",
    "min-capability, ada, minCapability: 'ada' is not",
    "min-driver, new, minDriver:",
    "built-for, banana, builtFor:"
  })
  void aBadValueIsNamed(String key, String value, String message) {
    assertThatThrownBy(
            () -> Options.check(PodAnnotations.options(Map.of("kernelfit.io/" + key, value))))
        .hasMessageContaining(message);
  }

  @Test
  void everyFieldOfSpecGpuHasItsAnnotation() {
    Map<String, String> annotations = new HashMap<>();
    for (var field : GpuOptions.class.getFields()) {
      annotations.put(
          "kernelfit.io/" + field.getName().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT),
          "");
    }

    assertThat(annotations).containsKey("kernelfit.io/built-for");
    assertThat(PodAnnotations.unknown(annotations)).isEmpty();
  }

  @Test
  void aListIsLimitedAsInAGpuJob() {
    assertThat(PodAnnotations.options(Map.of("kernelfit.io/ignore", ",".repeat(250_000))).ignore)
        .isEmpty();
    assertThatThrownBy(
            () -> PodAnnotations.options(Map.of("kernelfit.io/ignore", "a,".repeat(129))))
        .hasMessageContaining("the limit is 128");
  }
}
