package io.kernelfit.scanner.compress;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.kernelfit.scanner.io.ScanException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;

/** How a stream is packed. As in container runtimes, the bytes decide and not the media type. */
public enum Compression {
  NONE,
  GZIP,
  ZSTD;

  /** How many bytes {@link #of} looks at. */
  public static final int MAGIC_BYTES = 6;

  /** A window of 128 MiB, which is also the most that the zstd program accepts by default. */
  private static final int ZSTD_WINDOW_LOG = 27;

  public static Compression of(byte[] start) throws ScanException {
    String magic = HexFormat.of().formatHex(start, 0, Math.min(start.length, MAGIC_BYTES));
    if (magic.startsWith("1f8b08")) {
      return GZIP;
    }
    if (magic.startsWith("28b52ffd") || magic.matches("5.2a4d18.*")) {
      return ZSTD;
    }
    if (magic.equals("fd377a585a00") || magic.matches("425a683.3141")) {
      throw new ScanException(
          ScanException.Kind.UNSUPPORTED,
          "compressed with xz or bzip2; only gzip and zstd are read");
    }
    return NONE;
  }

  /** The content of {@code in}, however it is packed. Closing it closes {@code in}. */
  public static InputStream expand(InputStream in) throws IOException {
    PushbackInputStream peekable = new PushbackInputStream(in, MAGIC_BYTES);
    byte[] start = peekable.readNBytes(MAGIC_BYTES);
    peekable.unread(start);
    return switch (of(start)) {
      case NONE -> peekable;
      case GZIP -> gzip(peekable);
      case ZSTD -> zstd(peekable);
    };
  }

  private static InputStream gzip(InputStream in) throws IOException {
    Isal isal = Isal.find().orElse(null);
    return isal == null ? new GZIPInputStream(in, 64 << 10) : new IsalGzipStream(isal, in);
  }

  public static InputStream zstd(InputStream in) throws IOException {
    try {
      return new ZstdInputStreamNoFinalizer(in, RecyclingBufferPool.INSTANCE)
          .setLongMax(ZSTD_WINDOW_LOG);
    } catch (LinkageError e) {
      throw new ScanException(
          ScanException.Kind.UNSUPPORTED,
          "the zstd library could not be loaded; java.io.tmpdir must be writable and allow programs",
          e);
    }
  }

  /** Which gzip inflater is in use, for a log line. */
  public static String inflater() {
    return Isal.find().map(Isal::toString).orElse("JDK");
  }
}
