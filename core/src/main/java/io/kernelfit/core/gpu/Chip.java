package io.kernelfit.core.gpu;

/**
 * A GPU's architecture: {@code 8.9} or {@code gfx942}. NVIDIA's sort first, and each vendor's by
 * number.
 */
public sealed interface Chip extends Comparable<Chip> permits ComputeCapability, Gfx {
  /** Parses the form that {@code toString} gives. */
  static Chip parse(String text) {
    return text.strip().startsWith("gfx") ? Gfx.parse(text) : ComputeCapability.parse(text);
  }

  Vendor vendor();

  /** The generation. */
  int major();

  /** Its place in its vendor's order. */
  int rank();

  @Override
  default int compareTo(Chip other) {
    return vendor() == other.vendor()
        ? Integer.compare(rank(), other.rank())
        : vendor().compareTo(other.vendor());
  }
}
