package io.kernelfit.scanner.cache;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A cache on the heap. No entry takes more than a quarter of it. */
public final class MemoryCache implements Cache {
  private static final int ENTRY_OVERHEAD = 400;

  private final long capacity;
  private final LinkedHashMap<String, byte[]> entries = new LinkedHashMap<>(16, 0.75f, true);
  private long size;

  public MemoryCache(long capacity) {
    this.capacity = capacity;
  }

  @Override
  public <T> Optional<T> get(String key, Reader<T> reader) {
    byte[] value;
    synchronized (this) {
      value = entries.get(key);
    }
    try {
      return value == null
          ? Optional.empty()
          : Optional.of(reader.read(new ByteArrayInputStream(value)));
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  @Override
  public boolean put(String key, Writer writer) {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    try {
      writer.write(
          new OutputStream() {
            @Override
            public void write(int b) throws IOException {
              write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              if (value.size() + (long) length > capacity / 4) {
                throw new IOException("too large to keep in memory");
              }
              value.write(bytes, offset, length);
            }
          });
    } catch (IOException tooLarge) {
      return false;
    }
    store(key, value.toByteArray());
    return true;
  }

  private synchronized void store(String key, byte[] value) {
    byte[] old = entries.put(key, value);
    size += value.length + (old == null ? ENTRY_OVERHEAD : -old.length);
    while (size > capacity) {
      Map.Entry<String, byte[]> eldest = entries.pollFirstEntry();
      size -= eldest.getValue().length + ENTRY_OVERHEAD;
    }
  }
}
