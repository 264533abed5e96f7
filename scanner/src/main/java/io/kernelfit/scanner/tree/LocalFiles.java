package io.kernelfit.scanner.tree;

import io.kernelfit.scanner.compress.Compression;
import io.kernelfit.scanner.io.Limits;
import io.kernelfit.scanner.io.MeteredStream;
import io.kernelfit.scanner.io.Progress;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Reads a file, a directory or a tar archive on this machine as if it were one layer. */
public final class LocalFiles {
  private final Limits limits;
  private final TreeMap<String, Node> nodes = new TreeMap<>();
  private final Map<String, Path> regular = new TreeMap<>();

  private LocalFiles(Limits limits) {
    this.limits = limits;
  }

  /** A directory is the root of its paths. A single file keeps its absolute path. */
  public static Layer read(Path path, Limits limits, Progress progress) throws ScanException {
    try {
      LocalFiles files = new LocalFiles(limits);
      if (Files.isDirectory(path)) {
        files.list(path.toRealPath());
      } else if (Files.exists(path) && !Files.isRegularFile(path)) {
        throw new ScanException(ScanException.Kind.UNSUPPORTED, "not a regular file or directory");
      } else if (isTar(path)) {
        return tar(path, limits, progress);
      } else {
        files.regular.put(PosixPath.clean(path.toAbsolutePath().toString()), path);
      }
      return files.scan(progress);
    } catch (IOException e) {
      throw failure(e);
    } catch (UncheckedIOException e) {
      throw failure(e.getCause() == null ? e : e.getCause());
    }
  }

  /** A failure of the local file system, with its kind. */
  public static ScanException failure(Exception e) {
    return switch (e) {
      case ScanException typed -> typed;
      case NoSuchFileException missing ->
          new ScanException(ScanException.Kind.NOT_FOUND, "no such file: " + missing.getFile(), e);
      case AccessDeniedException denied ->
          new ScanException(ScanException.Kind.DENIED, "may not read " + denied.getFile(), e);
      default -> new ScanException(ScanException.Kind.CORRUPT, Text.reason(e), e);
    };
  }

  /** Whether a file is a tar archive, compressed or not. */
  public static boolean isTar(Path file) throws IOException {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = Compression.expand(raw)) {
      byte[] header = in.readNBytes(512);
      return TarArchiveInputStream.matches(header, header.length);
    }
  }

  private static Layer tar(Path file, Limits limits, Progress progress) throws IOException {
    long size = Files.size(file);
    try (InputStream raw = Files.newInputStream(file);
        InputStream in =
            Compression.expand(new MeteredStream(raw, done -> progress.update(done, size)))) {
      return LayerReader.read(in, () -> size, limits);
    }
  }

  private void list(Path root) throws IOException {
    long entries = 0;
    try (Stream<Path> walk = Files.walk(root)) {
      for (var paths = walk.iterator(); paths.hasNext(); ) {
        Path path = paths.next();
        FileTree.checkCounts(++entries, nodes.size(), limits);
        String name = "/" + root.relativize(path);
        if (Files.isSymbolicLink(path)) {
          link(root, path, name);
        } else if (Files.isRegularFile(path)) {
          regular.put(name, path);
        }
      }
    }
  }

  /** A link to a file outside counts as that file, unless the directory has one of that path. */
  private void link(Path root, Path path, String name) throws IOException {
    Path target = Files.readSymbolicLink(path);
    boolean rooted =
        target.isAbsolute() && Files.exists(root.resolve("." + target), LinkOption.NOFOLLOW_LINKS);
    if (rooted || !Files.exists(path)) {
      nodes.put(name, new Node.Symlink(target.toString()));
    } else if (path.toRealPath().startsWith(root)) {
      nodes.put(name, new Node.Symlink("/" + root.relativize(path.toRealPath())));
    } else if (Files.isRegularFile(path) && Files.size(path) > 0) {
      regular.put(name, path);
    }
  }

  private Layer scan(Progress progress) throws IOException {
    long total = 0;
    for (Path file : regular.values()) {
      total += Files.size(file);
    }
    long done = 0;
    FileReader reader = new FileReader(limits);
    for (Map.Entry<String, Path> file : regular.entrySet()) {
      long size = Files.size(file.getValue());
      try (InputStream in = Files.newInputStream(file.getValue())) {
        Node node = size == 0 ? null : reader.read(file.getKey(), size, in);
        if (node != null) {
          nodes.put(file.getKey(), node);
        }
      } catch (ScanException e) {
        throw e.in(file.getKey());
      }
      done += size;
      progress.update(done, total);
    }
    return new Layer(nodes, List.of(), List.of(), new PathSet(0), 0);
  }
}
