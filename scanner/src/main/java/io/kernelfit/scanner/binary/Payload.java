package io.kernelfit.scanner.binary;

import io.kernelfit.scanner.compress.Compression;
import io.kernelfit.scanner.io.ScanException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Expands the start of a fatbin entry: enough to tell a link stub, and to read kernels' names. */
final class Payload {
  static final int BYTES = 32 << 10;

  /** How much is read of an entry that is too large to be seen whole. */
  static final int START_BYTES = 8 << 10;

  final byte[] bytes = new byte[BYTES];

  /** Gives how many bytes came out, which is 0 for data that is not zstd. */
  int zstd(byte[] packed, int from, int to, int wanted) throws ScanException {
    try (InputStream in = Compression.zstd(new ByteArrayInputStream(packed, from, to - from))) {
      return in.readNBytes(bytes, 0, wanted);
    } catch (ScanException e) {
      throw e;
    } catch (IOException unreadable) {
      return 0;
    }
  }

  /**
   * Decodes an LZ4 block as far as it is valid and fits. The libraries decode only whole blocks.
   */
  int lz4(byte[] packed, int from, int to, int wanted) {
    int in = from;
    int out = 0;
    while (in < to && out < wanted) {
      int token = packed[in++] & 0xff;
      int literals = token >> 4;
      for (boolean more = literals == 15; more && in < to; in++) {
        literals += packed[in] & 0xff;
        more = packed[in] == -1;
      }
      int copied = Math.min(literals, Math.min(to - in, wanted - out));
      System.arraycopy(packed, in, bytes, out, copied);
      in += copied;
      out += copied;
      if (copied < literals || in + 2 > to) {
        break;
      }
      int distance = Bytes.u16(packed, in);
      in += 2;
      int length = (token & 15) + 4;
      for (boolean more = length == 19; more && in < to; in++) {
        length += packed[in] & 0xff;
        more = packed[in] == -1;
      }
      if (distance == 0 || distance > out) {
        break;
      }
      // A match may overlap what it writes, so each copy takes only what is there already.
      for (int source = out - distance, end = Math.min(wanted, out + length); out < end; ) {
        int count = Math.min(end - out, out - source);
        System.arraycopy(bytes, source, bytes, out, count);
        out += count;
      }
    }
    return out;
  }
}
