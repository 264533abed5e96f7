package io.kernelfit.core.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GlobTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /opt/tools/**   | /opt/tools/a/b     | true
          /opt/tools/     | /opt/tools/a       | true
          /opt/tools      | /opt/toolset/a     | false
          /opt/*.so       | /opt/lib/a.so      | false
          /opt/**.so      | /opt/lib/a.so      | true
          /opt/**/a.so    | /opt/a.so          | true
          *.a             | /usr/lib/libx.a    | true
          /lib            | /usr/lib/libx.a    | false
          ./bin/x?        | /bin/x1            | true
          k[0-9].{a,b}    | /k7.b              | true
          k[!0-9]         | /k7                | false
          /app/x.jar      | /app/x.jar!/n/a.so | true
          """)
  void matchesAsGitignoreDoes(String pattern, String path, boolean matches) {
    assertThat(Glob.parse(pattern).matches(path)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "a[b", "{a,b", "{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}"})
  void refusesAMalformedPattern(String pattern) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Glob.parse(pattern))
        .withMessageContaining("path pattern");
  }

  @Test
  void anEscapedPathMatchesOnlyItself() {
    Glob glob = Glob.parse(Glob.escape("/a[1]/{x}*\\"));
    assertThat(glob.matches("/a[1]/{x}*\\")).isTrue();
    assertThat(glob.matches("/a1/xy\\")).isFalse();
  }

  @Test
  void manyStarsDoNotBacktrackForever() {
    assertThat(
            Glob.parse("**/a*".repeat(200) + "*a".repeat(200) + "b").matches("/aaaa".repeat(800)))
        .isFalse();
  }

  @Test
  void aPatternThatExpandsToVeryManyNamesIsRefused() {
    assertThatThrownBy(() -> Glob.parse("{a,b}".repeat(8) + "x/".repeat(2000)))
        .hasMessageContaining("more than 2048 names");
  }
}
