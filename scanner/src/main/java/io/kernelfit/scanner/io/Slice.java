package io.kernelfit.scanner.io;

import java.io.IOException;
import java.io.InputStream;

/** The next bytes of a stream, such as a member of an archive. Closing it leaves that open. */
public final class Slice extends BulkStream {
  private final InputStream in;
  private long left;

  public Slice(InputStream in, long length) {
    this.in = in;
    this.left = length;
  }

  @Override
  protected int readSome(byte[] into, int offset, int length) throws IOException {
    int read = left == 0 ? -1 : in.read(into, offset, (int) Math.min(length, left));
    left -= Math.max(read, 0);
    return read;
  }

  @Override
  public long skip(long length) throws IOException {
    long skipped = in.skip(Math.min(length, left));
    left -= skipped;
    return skipped;
  }
}
