package io.kernelfit.cli;

import io.kernelfit.scanner.compress.Compression;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Text as people save it: UTF-8 or UTF-16, with or without a BOM, with any line ending, perhaps
 * compressed.
 */
final class TextInput implements AutoCloseable {
  private static final char BOM = '\uFEFF';

  private final Reader reader;

  TextInput(InputStream raw) throws IOException {
    InputStream in = new BufferedInputStream(Compression.expand(raw));
    in.mark(2);
    byte[] start = in.readNBytes(2);
    in.reset();
    reader =
        new InputStreamReader(
            in, start.length < 2 ? StandardCharsets.UTF_8 : charset(start[0], start[1]));
  }

  static TextInput of(Path file) throws IOException {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw new IOException(
          file
              + (Files.isDirectory(file)
                  ? " is a directory"
                  : Files.exists(file) ? " may not be read" : " does not exist"));
    }
    return new TextInput(Files.newInputStream(file));
  }

  String atMost(int length) throws IOException {
    StringBuilder text = new StringBuilder();
    char[] buffer = new char[8192];
    for (int count; text.length() < length && (count = reader.read(buffer)) >= 0; ) {
      text.append(buffer, 0, count);
    }
    return text.toString().replace(String.valueOf(BOM), "");
  }

  /** Each line that is not empty, cut at {@code maxLength}. */
  void lines(int maxLength, Consumer<String> each) throws IOException {
    StringBuilder line = new StringBuilder();
    char[] buffer = new char[8192];
    for (int count; (count = reader.read(buffer)) >= 0; ) {
      for (int i = 0; i < count; i++) {
        if (buffer[i] == '\n' || buffer[i] == '\r') {
          flush(line, each);
        } else if (buffer[i] != BOM && line.length() < maxLength) {
          line.append(buffer[i]);
        }
      }
    }
    flush(line, each);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private static void flush(StringBuilder line, Consumer<String> each) {
    if (!line.isEmpty()) {
      each.accept(line.toString());
      line.setLength(0);
    }
  }

  private static Charset charset(byte first, byte second) {
    if ((first == (byte) 0xFF && second == (byte) 0xFE) || (first != 0 && second == 0)) {
      return StandardCharsets.UTF_16LE;
    }
    boolean bigEndian =
        (first == (byte) 0xFE && second == (byte) 0xFF) || (first == 0 && second != 0);
    return bigEndian ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8;
  }
}
