package io.kernelfit.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SafeTextTest {

  @Test
  void dropsWhatCouldSteerADisplayAndKeepsTheRest() {
    String bidiOverride = Character.toString(0x202E);
    assertThat(SafeText.line("\u001b[31mré\nsumé\u009b" + bidiOverride + "模型", 80))
        .isEqualTo("ré sumé??模型");
  }

  @Test
  void neverCutsACharacterInTwo() {
    assertThat(SafeText.line("a😀😀😀😀", 7)).isEqualTo("a😀...");
  }
}
