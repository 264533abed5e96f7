package io.kernelfit.scanner.binary;

import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.scanner.io.Slice;
import io.kernelfit.scanner.io.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a file is by its first bytes, and reads it if it can hold GPU code. Other files, such
 * as model weights, are never searched. One reader serves many files, on one thread.
 */
public final class BinaryReader {
  private static final byte[] STATIC_LIBRARY = Bytes.of("!<arch>\n");
  private static final byte[] UTF8_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  private static final int MEMBER_HEADER_BYTES = 60;
  private static final int SNIFF_BYTES = 512;

  /** What a file turned out to be. */
  public sealed interface Result {}

  /** A host binary, whether or not it has to do with CUDA, or bare GPU code. */
  public record Binary(GpuFile file) implements Result {}

  /** GPU code that cannot be read to its end, so that no verdict on it would be honest. */
  public record Damaged(String reason) implements Result {}

  private final Window window = new Window();
  private final Fatbin fatbin = new Fatbin(window);

  /** Null for a file of no interest. The stream is left anywhere. */
  public @Nullable Result read(String path, long size, InputStream in) throws IOException {
    try {
      GpuFile file = recognise(path, size, in);
      return file == null ? null : new Binary(file);
    } catch (DamagedCode e) {
      return new Damaged(String.valueOf(e.getMessage()));
    }
  }

  private @Nullable GpuFile recognise(String path, long size, InputStream in)
      throws IOException, DamagedCode {
    window.open(in);
    window.ensure(STATIC_LIBRARY.length);
    if (window.startsWith(STATIC_LIBRARY)) {
      return staticLibrary(path, size, in);
    }
    window.ensure(SNIFF_BYTES);
    ElfHeader header = elfHeader();
    if (header != null && !header.isCubin()) {
      if (header.cpu().isEmpty() || header.type() > ElfHeader.SHARED) {
        return null;
      }
      HostBinary binary = new HostBinary(window, fatbin, header, new Modules());
      binary.sweep();
      return binary.describe(path, size < 0 ? window.position() : size);
    }
    Modules modules = new Modules();
    String name = path.toLowerCase(Locale.ROOT);
    try {
      if (header != null) {
        modules.add(0, Cubin.read(window, header));
      } else if (Marker.FATBIN.isAt(window.bytes, 0, window.end)) {
        fatbins(modules);
      } else {
        ptx(modules, name.endsWith(".ptx"), in);
      }
    } catch (DamagedCode e) {
      if (header != null || name.endsWith(".fatbin") || name.endsWith(".cubin")) {
        throw e;
      }
    }
    return modules.isEmpty()
        ? null
        : new GpuFile(
            path,
            size < 0 ? window.position() : size,
            GpuFile.Kind.GPU_CODE,
            modules.summary(),
            null,
            List.of(),
            null);
  }

  private @Nullable ElfHeader elfHeader() {
    return ElfHeader.isAt(window.bytes, 0, window.end) ? ElfHeader.read(window.bytes, 0) : null;
  }

  /** A section that was copied out of a program holds several, with padding between them. */
  private void fatbins(Modules modules) throws IOException, DamagedCode {
    do {
      Found found = fatbin.read();
      if (found != null) {
        modules.add(0, found);
      }
      window.ensure(SNIFF_BYTES);
      while (window.at < window.end && window.bytes[window.at] == 0) {
        window.at++;
      }
      window.ensure(SNIFF_BYTES);
    } while (Marker.FATBIN.isAt(window.bytes, window.at, window.end));
  }

  private void ptx(Modules modules, boolean named, InputStream in) throws IOException {
    if (named && window.end >= 2 && (Bytes.u16(window.bytes, 0) | 0x0101) == 0xffff) {
      window.ensure(Window.AHEAD);
      String text = Text.decode(Arrays.copyOf(window.bytes, window.end));
      boolean more = in.read() >= 0;
      // Only the start of a large UTF-16 file is converted, so it is taken to have kernels.
      text += more ? "\n.entry __unread" : "";
      window.open(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)));
      window.ensure(SNIFF_BYTES);
    }
    int from = window.startsWith(UTF8_MARK) ? UTF8_MARK.length : 0;
    int start = Ptx.skipComments(window.bytes, from, window.end);
    if (start > window.end - 16 || window.bytes[start] == '.' || window.bytes[start] == '/') {
      window.ensure(named ? Window.AHEAD : 8 << 10);
      start = Ptx.skipComments(window.bytes, from, window.end);
    }
    for (Code code = Ptx.header(window.bytes, start, window.end); code != null; ) {
      window.at = start;
      modules.add(0, Ptx.read(window, code));
      start = window.at;
      code = Ptx.header(window.bytes, start, window.end);
    }
  }

  /** An ar archive is one file, with the modules of all its members. */
  private @Nullable GpuFile staticLibrary(String path, long size, InputStream in)
      throws IOException {
    Modules modules = new Modules();
    String cpu = "";
    byte[] row = new byte[MEMBER_HEADER_BYTES];
    while (in.readNBytes(row, 0, row.length) == row.length) {
      String length = Bytes.text(row, 48, 58).strip();
      if (!length.matches("[0-9]+")) {
        break;
      }
      long bytes = Long.parseLong(length);
      window.open(new Slice(in, bytes + (bytes & 1)));
      window.ensure(ElfHeader.BYTES);
      ElfHeader header = elfHeader();
      if (header != null && !header.cpu().isEmpty()) {
        cpu = header.cpu();
        try {
          new HostBinary(window, fatbin, header, modules).sweep();
        } catch (DamagedCode neverLoaded) {
          break;
        }
      }
      if (!window.moveTo(bytes + (bytes & 1))) {
        break;
      }
    }
    return modules.isEmpty()
        ? null
        : new GpuFile(
            path,
            Math.max(size, 0),
            GpuFile.Kind.OBJECT,
            modules.summary(),
            null,
            List.of(),
            null,
            cpu,
            List.of(),
            List.of(),
            null);
  }
}
