package io.kernelfit.core.gpu;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An NVIDIA architecture, such as 8.9. */
public record ComputeCapability(int major, int minor) implements Chip {
  private static final Pattern DOTTED = Pattern.compile("([1-9][0-9]?)\\.([0-9])");

  public ComputeCapability {
    if (major < 1 || major > 99 || minor < 0 || minor > 9) {
      throw new IllegalArgumentException(major + "." + minor + " is not a compute capability");
    }
  }

  /** From the number in a target's name: 89 is 8.9, and 120 is 12.0. */
  public static ComputeCapability ofSm(int sm) {
    return new ComputeCapability(sm / 10, sm % 10);
  }

  /** Parses the dotted form, {@code 8.9}. */
  public static ComputeCapability parse(String text) {
    Matcher dotted = DOTTED.matcher(text.strip());
    if (!dotted.matches()) {
      throw new IllegalArgumentException("'" + text + "' is not a compute capability such as 8.9");
    }
    return new ComputeCapability(
        Integer.parseInt(dotted.group(1)), Integer.parseInt(dotted.group(2)));
  }

  public int sm() {
    return major * 10 + minor;
  }

  public boolean atLeast(ComputeCapability other) {
    return compareTo(other) >= 0;
  }

  @Override
  public Vendor vendor() {
    return Vendor.NVIDIA;
  }

  @Override
  public int rank() {
    return sm();
  }

  @Override
  public String toString() {
    return major + "." + minor;
  }
}
