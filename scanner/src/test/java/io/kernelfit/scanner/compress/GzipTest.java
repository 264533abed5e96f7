package io.kernelfit.scanner.compress;

import static io.kernelfit.scanner.fixture.Scans.assertFails;
import static io.kernelfit.scanner.io.ScanException.Kind.CORRUPT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kernelfit.scanner.fixture.Samples;
import io.kernelfit.scanner.fixture.Tar;
import io.kernelfit.scanner.io.BulkStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GzipTest {

  @BeforeEach
  void theBundledInflaterLoads() {
    assumeTrue(
        System.getProperty("os.arch").equals("amd64")
            && System.getenv("KERNELFIT_INFLATER") == null);
    assertThat(Compression.inflater()).startsWith("ISA-L");
  }

  private static byte[] expand(byte[] packed, Random pieces, int longest) throws IOException {
    InputStream whole = new ByteArrayInputStream(packed);
    InputStream dribbled =
        new BulkStream() {
          @Override
          protected int readSome(byte[] into, int offset, int length) throws IOException {
            return whole.read(into, offset, Math.min(length, 1 + pieces.nextInt(longest)));
          }
        };
    try (InputStream in = Compression.expand(dribbled)) {
      return in.readAllBytes();
    }
  }

  @Test
  void inflatesAnyMembersInAnyPiecesAsTheyWereWritten() throws IOException {
    Random random = new Random(1);
    byte[] source = Tar.concat(Samples.program(), new byte[600_000], Samples.noise(300_000));
    for (int round = 0; round < 60; round++) {
      ByteArrayOutputStream content = new ByteArrayOutputStream();
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      for (int members = 1 + random.nextInt(5); members > 0; members--) {
        GzipParameters parameters = new GzipParameters();
        parameters.setCompressionLevel(random.nextInt(7));
        parameters.setHeaderCRC(random.nextBoolean());
        parameters.setFileName(random.nextBoolean() ? "layer.tar" : null);
        int length = random.nextInt(1 << random.nextInt(21));
        int from = random.nextInt(source.length - length);
        content.write(source, from, length);
        try (var gzip = new GzipCompressorOutputStream(packed, parameters)) {
          gzip.write(source, from, length);
        }
      }
      assertThat(
              Arrays.mismatch(
                  expand(packed.toByteArray(), random, 1 << random.nextInt(19)),
                  content.toByteArray()))
          .as("round " + round)
          .isEqualTo(-1);
    }
  }

  @Test
  void aStreamThatIsCutAnywhereIsAnError() throws IOException {
    byte[] packed = Tar.gzip(Samples.sm89());
    for (int length = 3; length < packed.length; length++) {
      byte[] cut = Arrays.copyOf(packed, length);
      assertFails(CORRUPT, "gzip", () -> expand(cut, new Random(1), 4096));
    }
  }

  @Test
  void aWrongChecksumIsAnError() throws IOException {
    byte[] packed = Tar.gzip(Samples.sm89());
    packed[packed.length - 6] ^= 1;
    assertFails(CORRUPT, "wrong gzip checksum", () -> expand(packed, new Random(1), 4096));
  }
}
