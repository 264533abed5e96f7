package io.kernelfit.core.gpu;

import java.util.Comparator;

/** A version of the PTX instruction set: the {@code .version} line of a PTX file. */
public record PtxVersion(int major, int minor) implements Comparable<PtxVersion> {
  private static final Comparator<PtxVersion> ORDER =
      Comparator.comparingInt(PtxVersion::major).thenComparingInt(PtxVersion::minor);

  public boolean atLeast(PtxVersion other) {
    return compareTo(other) >= 0;
  }

  @Override
  public int compareTo(PtxVersion other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}
