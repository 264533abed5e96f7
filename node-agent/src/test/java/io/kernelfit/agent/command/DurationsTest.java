package io.kernelfit.agent.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {

  @ParameterizedTest
  @CsvSource({
    "90s, PT90S",
    "1h30m, PT90M",
    "1.5H, PT90M",
    "' 1h 30 m ', PT90M",
    "250ms, PT0.25S",
    "7d, P7D"
  })
  void readsWhatPeopleType(String text, Duration expected) {
    assertThat(Durations.parse(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "30", "0s", "-1s", "1h30", "soon", "999999999d"})
  void refusesTheRestWithAnExample(String text) {
    assertThatThrownBy(() -> Durations.parse(text)).hasMessageContaining("such as 30s");
  }
}
