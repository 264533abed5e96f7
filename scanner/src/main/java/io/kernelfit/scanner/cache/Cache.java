package io.kernelfit.scanner.cache;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;

/** Values by key, the least recently used going first. Safe for many threads. */
public interface Cache {

  /** Turns stored bytes into a value. */
  interface Reader<T> {
    T read(InputStream in) throws IOException;
  }

  /** Turns a value into bytes. */
  interface Writer {
    void write(OutputStream out) throws IOException;
  }

  /** Empty for an entry that is missing or cannot be read. */
  <T> Optional<T> get(String key, Reader<T> reader);

  /** Stores the whole value or nothing, and says which. */
  boolean put(String key, Writer writer);

  /** This cache, with another that takes what this one cannot. */
  default Cache or(Cache spare) {
    Cache first = this;
    return new Cache() {
      @Override
      public <T> Optional<T> get(String key, Reader<T> reader) {
        return first.get(key, reader).or(() -> spare.get(key, reader));
      }

      @Override
      public boolean put(String key, Writer writer) {
        return first.put(key, writer) || spare.put(key, writer);
      }
    };
  }
}
