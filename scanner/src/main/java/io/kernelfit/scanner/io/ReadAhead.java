package io.kernelfit.scanner.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** One stage of a pipeline: a thread that reads a stream ahead of its consumer, then closes it. */
public final class ReadAhead extends BulkStream {
  private static final int CHUNKS = 4;
  private static final int CHUNK_BYTES = 256 << 10;

  private final ByteBuffer end = ByteBuffer.allocate(0);
  private final BlockingQueue<ByteBuffer> full = new LinkedBlockingQueue<>();
  private final BlockingQueue<ByteBuffer> empty = new LinkedBlockingQueue<>();
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private @Nullable ByteBuffer current;
  private boolean ended;

  public ReadAhead(InputStream in, String name) {
    thread = Thread.ofPlatform().daemon().name(name).start(() -> pump(in));
  }

  private void pump(InputStream in) {
    try (in) {
      for (long n = 0; ; n++) {
        ByteBuffer chunk = n < CHUNKS ? ByteBuffer.allocate(CHUNK_BYTES) : empty.take();
        int read = in.readNBytes(chunk.array(), 0, CHUNK_BYTES);
        if (read == 0) {
          return;
        }
        full.add(chunk.clear().limit(read));
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      failure = e;
    } finally {
      full.add(end);
    }
  }

  /** The chunk to read from, which is empty only at the end. */
  private ByteBuffer chunk() throws IOException {
    ByteBuffer chunk = current;
    if (chunk == null || (!chunk.hasRemaining() && !ended)) {
      if (chunk != null) {
        empty.add(chunk);
      }
      current = null;
      try {
        chunk = full.take();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the scan was cancelled");
      }
      current = chunk;
      ended = !chunk.hasRemaining();
    }
    Throwable cause = failure;
    if (ended && cause != null) {
      if (cause instanceof Error error) {
        throw error;
      }
      throw ScanException.of(ScanException.Kind.CORRUPT, cause);
    }
    return chunk;
  }

  @Override
  protected int readSome(byte[] into, int offset, int length) throws IOException {
    ByteBuffer chunk = chunk();
    int read = Math.min(length, chunk.remaining());
    chunk.get(into, offset, read);
    return ended ? -1 : read;
  }

  @Override
  public long skip(long length) throws IOException {
    if (length <= 0) {
      return 0;
    }
    ByteBuffer chunk = chunk();
    int skipped = (int) Math.min(length, chunk.remaining());
    chunk.position(chunk.position() + skipped);
    return skipped;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
