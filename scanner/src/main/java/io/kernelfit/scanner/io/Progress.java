package io.kernelfit.scanner.io;

/** Told how far a scan has come. It is called often, on the thread that asked for the scan. */
@FunctionalInterface
public interface Progress {
  Progress NONE = (done, total) -> {};

  /** Both are bytes as stored, that is, before they are expanded. */
  void update(long done, long total);
}
