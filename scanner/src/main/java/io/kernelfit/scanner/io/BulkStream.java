package io.kernelfit.scanner.io;

import java.io.IOException;
import java.io.InputStream;

/** A stream that is read in blocks. */
public abstract class BulkStream extends InputStream {

  /** Reads at least one of {@code length} bytes, which is never 0, or gives -1 at the end. */
  protected abstract int readSome(byte[] into, int offset, int length) throws IOException;

  @Override
  public final int read(byte[] into, int offset, int length) throws IOException {
    return length == 0 ? 0 : readSome(into, offset, length);
  }

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return readSome(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }
}
