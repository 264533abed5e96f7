package io.kernelfit.scanner.cache;

import io.kernelfit.scanner.io.Digest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * A cache in a directory, which several processes may share. Each entry is a gzip file, for the
 * checksum, that only its owner can read. Other files in the directory are left alone.
 */
public final class DiskCache implements Cache {
  private static final Pattern OURS = Pattern.compile("[0-9a-f]{64}\\.kf|partial[0-9]+\\.kf");
  private static final Duration ABANDONED = Duration.ofHours(1);
  private static final int BLOCK_BYTES = 4096;

  private record Entry(Path file, long size, Instant used) {}

  private final Path directory;
  private final long capacity;

  /** What may still be written before the directory is measured again. */
  private long room;

  public DiskCache(Path directory, long capacity) {
    this.directory = directory;
    this.capacity = capacity;
  }

  private Path file(String key) {
    return directory.resolve(Digest.of(key).hex() + ".kf");
  }

  @Override
  public <T> Optional<T> get(String key, Reader<T> reader) {
    Path file = file(key);
    try {
      read(file, in -> in.transferTo(OutputStream.nullOutputStream()));
      T value = read(file, reader);
      touch(file);
      return Optional.of(value);
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    } catch (IOException | RuntimeException corrupt) {
      delete(file);
      return Optional.empty();
    }
  }

  private static <T> T read(Path file, Reader<T> reader) throws IOException {
    try (InputStream raw = Files.newInputStream(file);
        InputStream in = new GZIPInputStream(raw, 16 << 10)) {
      return reader.read(in);
    }
  }

  @Override
  public boolean put(String key, Writer writer) {
    Path partial = null;
    try {
      Files.createDirectories(directory);
      partial = Files.createTempFile(directory, "partial", ".kf");
      try (OutputStream raw = Files.newOutputStream(partial);
          OutputStream out = new GZIPOutputStream(raw, 16 << 10)) {
        writer.write(out);
      }
      long size = Files.size(partial);
      Files.move(partial, file(key), StandardCopyOption.ATOMIC_MOVE);
      wrote(size);
      return Files.exists(file(key));
    } catch (IOException | UncheckedIOException fullOrReadOnly) {
      if (partial != null) {
        delete(partial);
      }
      return false;
    }
  }

  private synchronized void wrote(long size) throws IOException {
    room -= Math.max(size, BLOCK_BYTES);
    if (room >= 0) {
      return;
    }
    List<Entry> entries = entries();
    entries.sort(Comparator.comparing(Entry::used));
    long total = entries.stream().mapToLong(Entry::size).sum();
    long target = total > capacity ? capacity / 10 * 9 : capacity;
    for (Entry entry : entries) {
      boolean partial = entry.file().getFileName().toString().startsWith("partial");
      if (partial ? entry.used().isBefore(Instant.now().minus(ABANDONED)) : total > target) {
        delete(entry.file());
        total -= entry.size();
      }
    }
    room = Math.min(capacity - total, capacity / 10);
  }

  private List<Entry> entries() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        if (OURS.matcher(file.getFileName().toString()).matches()) {
          try {
            BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
            Instant used = found.lastModifiedTime().toInstant();
            entries.add(new Entry(file, Math.max(found.size(), BLOCK_BYTES), used));
          } catch (NoSuchFileException evicted) {
            // Another process got there first.
          }
        }
      }
    }
    return entries;
  }

  private static void touch(Path file) {
    try {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
    } catch (IOException readOnly) {
      // The entry is still good.
    }
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException readOnly) {
      // It is replaced or skipped the next time.
    }
  }
}
