package io.kernelfit.scanner.compress;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.kernelfit.scanner.io.BulkStream;
import io.kernelfit.scanner.io.NativeSource;
import io.kernelfit.scanner.io.ScanException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A gzip stream of one or more members, inflated and checksummed by ISA-L. */
final class IsalGzipStream extends BulkStream implements NativeSource {
  // Offsets in struct inflate_state, and constants, of igzip_lib.h.
  private static final int NEXT_OUT = 0;
  private static final int AVAIL_OUT = 8;
  private static final int NEXT_IN = 16;
  private static final int AVAIL_IN = 32;
  private static final int BLOCK_STATE = 21160;
  private static final int CRC_FLAG = 21172;
  private static final int STATE_BYTES = 128 << 10;
  private static final int ISAL_BLOCK_FINISH = 5;
  private static final int ISAL_GZIP_NO_HDR_VER = 6;
  private static final int ISAL_INCORRECT_CHECKSUM = -6;

  private static final int BUFFER_BYTES = 128 << 10;

  private final Isal isal;
  private final InputStream in;
  private final Arena arena = Arena.ofShared();
  private final MemorySegment state = arena.allocate(STATE_BYTES, 64);
  private final MemorySegment input = arena.allocate(BUFFER_BYTES + 64, 64);
  private final MemorySegment output = arena.allocate(BUFFER_BYTES, 64);
  private final byte[] transfer = new byte[BUFFER_BYTES];
  private int inputAt;
  private int inputEnd;
  private int outputAt;
  private int outputEnd;
  private boolean inMember;
  private boolean ended;

  IsalGzipStream(Isal isal, InputStream in) {
    this.isal = isal;
    this.in = in;
  }

  @Override
  protected int readSome(byte[] into, int offset, int length) throws IOException {
    if (outputAt == outputEnd) {
      outputAt = 0;
      outputEnd = fill(output);
    }
    int count = Math.min(length, outputEnd - outputAt);
    MemorySegment.copy(output, JAVA_BYTE, outputAt, into, offset, count);
    outputAt += count;
    return count == 0 ? -1 : count;
  }

  @Override
  public int fill(MemorySegment memory) throws IOException {
    int filled = 0;
    while (filled < memory.byteSize() && !ended) {
      ended = !inMember && !startMember();
      filled += ended ? 0 : inflate(memory.asSlice(filled));
    }
    return filled;
  }

  private int inflate(MemorySegment into) throws IOException {
    boolean more = hasInput();
    int before = inputAt;
    int room = (int) into.byteSize();
    state.set(JAVA_LONG, NEXT_IN, input.address() + inputAt);
    state.set(JAVA_INT, AVAIL_IN, inputEnd - inputAt);
    state.set(ADDRESS, NEXT_OUT, into);
    state.set(JAVA_INT, AVAIL_OUT, room);
    int status = isal.inflate(state);
    if (status != 0) {
      throw ScanException.corrupt(
          status == ISAL_INCORRECT_CHECKSUM ? "wrong gzip checksum" : "corrupt gzip data");
    }
    inputAt = inputEnd - state.get(JAVA_INT, AVAIL_IN);
    int written = room - state.get(JAVA_INT, AVAIL_OUT);
    inMember = state.get(JAVA_INT, BLOCK_STATE) != ISAL_BLOCK_FINISH;
    if (inMember && written == 0 && inputAt == before) {
      throw ScanException.corrupt(more ? "corrupt gzip data" : "truncated gzip data");
    }
    return written;
  }

  /** Reads a member's header (RFC 1952). As in gzip itself, anything else ends the stream. */
  private boolean startMember() throws IOException {
    if (!hasInput() || next() != 0x1f || !hasInput() || next() != 0x8b) {
      return false;
    }
    if (next() != 8) {
      throw ScanException.corrupt("corrupt gzip header");
    }
    int flags = next();
    discard(6);
    if ((flags & 4) != 0) {
      discard(next() | (next() << 8));
    }
    for (int strings = Integer.bitCount(flags & (8 | 16)); strings > 0; ) {
      strings -= next() == 0 ? 1 : 0;
    }
    discard(flags & 2);
    isal.init(state);
    state.set(JAVA_INT, CRC_FLAG, ISAL_GZIP_NO_HDR_VER);
    inMember = true;
    return true;
  }

  private void discard(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      next();
    }
  }

  private int next() throws IOException {
    if (!hasInput()) {
      throw ScanException.corrupt("truncated gzip header");
    }
    return input.get(JAVA_BYTE, inputAt++) & 0xff;
  }

  private boolean hasInput() throws IOException {
    if (inputAt == inputEnd) {
      inputAt = 0;
      inputEnd = Math.max(in.read(transfer), 0);
      MemorySegment.copy(transfer, 0, input, JAVA_BYTE, 0, inputEnd);
    }
    return inputAt < inputEnd;
  }

  @Override
  public void close() throws IOException {
    if (arena.scope().isAlive()) {
      arena.close();
    }
    in.close();
  }
}
