package io.kernelfit.scanner.tree;

import io.kernelfit.scanner.io.Limits;
import io.kernelfit.scanner.io.MeteredStream;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the tar stream of one layer to its end. */
public final class LayerReader {
  private static final String WHITEOUT = ".wh.";
  private static final String OPAQUE = ".wh..wh..opq";
  private static final int BLOCK_BYTES = 512;

  /** Long names and extended attributes are held in memory. Go's reader has the same limit. */
  private static final int HEADER_BYTES = 1 << 20;

  private static final int TRAILING_BYTES = 64 << 20;

  private final Limits limits;
  private final FileReader files;
  private final MeteredStream in;
  private final TreeMap<String, Node> nodes = new TreeMap<>();
  private final List<String> removed = new ArrayList<>();
  private final List<String> emptied = new ArrayList<>();
  private final PathSet paths = new PathSet(0);
  private long allowedUpTo = Long.MAX_VALUE;
  private long contentBytes;
  private long entries;
  private long remembered;

  private LayerReader(InputStream tar, LongSupplier packed, Limits limits) {
    this.limits = limits;
    this.files = new FileReader(limits);
    this.in =
        new MeteredStream(
            tar,
            total -> {
              limits.checkLayer(total, packed.getAsLong());
              if (total > allowedUpTo) {
                throw ScanException.overLimit(
                    "over 1 MiB of tar headers for one file, or 64 MiB after the archive's end");
              }
            });
  }

  /** Reads {@code tar}, while {@code packed} tells how many bytes have been expanded into it. */
  public static Layer read(InputStream tar, LongSupplier packed, Limits limits)
      throws ScanException {
    try {
      return new LayerReader(tar, packed, limits).read();
    } catch (IOException | RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof ScanException typed) {
          throw typed;
        }
      }
      throw new ScanException(
          ScanException.Kind.CORRUPT, "not a valid tar archive: " + Text.reason(e), e);
    }
  }

  private Layer read() throws IOException {
    TarArchiveInputStream tar =
        new TarArchiveInputStream(in, BLOCK_BYTES, BLOCK_BYTES, "UTF-8", true);
    for (TarArchiveEntry entry = next(tar); entry != null; entry = next(tar)) {
      String path = PosixPath.clean(entry.getName());
      try {
        contentBytes += Math.min(entry.getRealSize(), Long.MAX_VALUE / 2);
        limits.checkLayer(contentBytes, Long.MAX_VALUE);
        add(path, entry, tar);
        skipRest(tar, entry);
      } catch (ScanException e) {
        throw e.kind() == ScanException.Kind.OVER_LIMIT ? e.in(Text.printable(path, 200)) : e;
      }
    }
    allowedUpTo = in.count() + TRAILING_BYTES;
    in.transferTo(OutputStream.nullOutputStream());
    return new Layer(nodes, removed, emptied, paths, Math.max(contentBytes, in.count()));
  }

  private @Nullable TarArchiveEntry next(TarArchiveInputStream tar) throws IOException {
    long header = Math.ceilDiv(in.count(), BLOCK_BYTES) * BLOCK_BYTES;
    allowedUpTo = header + HEADER_BYTES;
    TarArchiveEntry entry = tar.getNextEntry();
    allowedUpTo = Long.MAX_VALUE;
    // The closing blocks of zeros may be missing, as container runtimes allow, but not part of one.
    if (entry == null && in.count() > header && in.count() < header + BLOCK_BYTES) {
      throw ScanException.corrupt("truncated tar archive: it ends within a header");
    }
    if (entry != null && !entry.isCheckSumOK()) {
      throw ScanException.corrupt("not a valid tar archive: a header's checksum is wrong");
    }
    return entry;
  }

  private static void skipRest(TarArchiveInputStream tar, TarArchiveEntry entry)
      throws IOException {
    while (!entry.isDirectory() && tar.available() > 0) {
      if (tar.skip(Long.MAX_VALUE) <= 0 && tar.read() < 0) {
        throw ScanException.corrupt("truncated tar archive: it ends within " + entry.getName());
      }
    }
  }

  private void add(String path, TarArchiveEntry entry, InputStream content) throws IOException {
    checkLimits(path, entry);
    String name = PosixPath.name(path);
    if (name.startsWith(WHITEOUT)) {
      remember(path);
      if (name.equals(OPAQUE)) {
        emptied.add(PosixPath.parent(path));
      } else {
        removed.add(PosixPath.parent(path) + "/" + name.substring(WHITEOUT.length()));
      }
    } else if (entry.isDirectory()) {
      paths.mark(path, PathSet.DIRECTORY);
      nodes.remove(path);
    } else if (!name.isEmpty()) {
      Node node = node(path, entry, content);
      if (paths.has(path, PathSet.PARENT)) {
        nodes.subMap(path + "/", path + "0").clear();
      }
      paths.mark(path, PathSet.REPLACED);
      if (node == null) {
        nodes.remove(path);
      } else {
        remember(path + entry.getLinkName());
        remembered += node instanceof Node.Binaries binaries ? binaries.files().size() - 1 : 0;
        nodes.put(path, node);
      }
    }
  }

  private @Nullable Node node(String path, TarArchiveEntry entry, InputStream content)
      throws IOException {
    if (entry.isSymbolicLink()) {
      return new Node.Symlink(entry.getLinkName());
    }
    if (entry.isLink()) {
      String target = PosixPath.clean(entry.getLinkName());
      return paths.has(target, PathSet.REPLACED) ? nodes.get(target) : new Node.HardLink(target);
    }
    return entry.getRealSize() == 0 ? null : files.read(path, entry.getRealSize(), content);
  }

  /** Long names count as several, so that the limit bounds memory. */
  private void remember(String names) {
    remembered += 1 + names.length() / 256;
  }

  private void checkLimits(String path, TarArchiveEntry entry) throws ScanException {
    if (Math.max(path.length(), entry.getLinkName().length()) > Limits.PATH_CHARS) {
      throw ScanException.overLimit(
          "a path is longer than the limit of " + Limits.PATH_CHARS + " characters");
    }
    FileTree.checkCounts(Math.max(++entries, paths.size()), remembered, limits);
  }
}
