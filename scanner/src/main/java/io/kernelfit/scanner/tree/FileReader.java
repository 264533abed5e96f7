package io.kernelfit.scanner.tree;

import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.scanner.binary.BinaryReader;
import io.kernelfit.scanner.io.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns one regular file into its node. One reader serves many files, on one thread. */
final class FileReader {
  private final BinaryReader binaries = new BinaryReader();
  private final Limits limits;

  FileReader(Limits limits) {
    this.limits = limits;
  }

  /** Null for a file of no interest. The stream is left anywhere, and open. */
  @Nullable Node read(String path, long size, InputStream in) throws IOException {
    if (TextFiles.isLoaderConfig(path)) {
      return TextFiles.loaderConfig(in);
    }
    if (TextFiles.isCondaRecord(path)) {
      return TextFiles.condaRecord(in);
    }
    if (ZipReader.isArchive(path)) {
      return new ZipReader(binaries, limits, size).read(in);
    }
    return switch (binaries.read(path, size, in)) {
      case null -> null;
      case BinaryReader.Damaged(String reason) -> new Node.Damaged(reason);
      case BinaryReader.Binary(GpuFile file) -> new Node.Binaries(List.of(file.at("")));
    };
  }
}
