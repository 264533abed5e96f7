package io.kernelfit.scanner.image;

import io.kernelfit.scanner.io.Limits;
import io.kernelfit.scanner.io.ScanException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files by relative name: a directory, or a tar archive of one. */
public interface Folder {

  boolean has(String name);

  long size(String name) throws IOException;

  InputStream open(String name) throws IOException;

  default byte[] read(String name) throws IOException {
    if (size(name) > Limits.DOCUMENT_BYTES) {
      throw ScanException.overLimit(
          name + " is larger than the limit of " + Limits.size(Limits.DOCUMENT_BYTES));
    }
    try (InputStream in = open(name)) {
      return in.readNBytes(Limits.DOCUMENT_BYTES);
    }
  }

  static Folder at(Path path, Limits limits) throws IOException {
    if (!Files.isDirectory(path)) {
      return TarFolder.of(path, limits);
    }
    return new Folder() {
      @Override
      public boolean has(String name) {
        return Files.isRegularFile(path.resolve(name));
      }

      @Override
      public long size(String name) throws IOException {
        return Files.size(path.resolve(name));
      }

      @Override
      public InputStream open(String name) throws IOException {
        return Files.newInputStream(path.resolve(name));
      }
    };
  }
}
