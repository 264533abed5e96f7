package io.kernelfit.scanner.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays what make fuzz has found, and a few seeded mutations that keep its targets working. */
@Timeout(60)
class FuzzTest {

  static List<String> parsers() {
    return Fuzz.PARSERS;
  }

  @ParameterizedTest
  @MethodSource("parsers")
  void aParserTakesItsInputOrRefusesItWithAReason(String parser) throws IOException {
    List<byte[]> seeds = Fuzz.seeds(parser);
    assertThat(Fuzz.run(parser, seeds.getFirst())).isTrue();
    File[] findings = new File("src/test/resources/fuzz", parser).listFiles();
    for (File finding : findings == null ? new File[0] : findings) {
      Fuzz.run(parser, Files.readAllBytes(finding.toPath()));
    }
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      byte[] seed = seeds.get(round % seeds.size());
      byte[] input =
          Arrays.copyOf(seed, round % 5 == 0 ? 1 + random.nextInt(seed.length) : seed.length);
      for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
        input[random.nextInt(Math.min(input.length, 16 << random.nextInt(12)))] =
            (byte) random.nextInt();
      }
      Fuzz.run(parser, input);
    }
  }
}
