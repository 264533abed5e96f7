package io.kernelfit.core.gpu;

import io.kernelfit.core.text.SafeText;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An AMD processor, such as gfx90a, which is version 9.0.10. The facts are from LLVM's AMDGPU
 * guide.
 */
public record Gfx(int major, int minor, int stepping) implements Chip {
  private static final Pattern NAME = Pattern.compile("gfx([1-9][0-9]?)([0-9a-f])([0-9a-f])");

  /** Those that ROCm has driven, lowest first. The fit rules also judge others. */
  public static final List<Gfx> ALL =
      all(
          "803 900 902 904 906 908 909 90a 90c 940 941 942 950 1010 1011 1012 1013 1030 1031 1032 1033"
              + " 1034 1035 1036 1100 1101 1102 1103 1150 1151 1152 1153 1170 1171 1172 1200 1201 1250 1251");

  private static final List<Gfx> WITH_SRAMECC = all("906 908 90a 940 941 942 950");
  private static final List<Gfx> SWITCHING_XNACK = all("90a 940 941 942 950");
  private static final List<Gfx> XNACK_OFF =
      all("900 904 906 908 90a 940 941 942 950 1010 1011 1012 1013");
  private static final List<Gfx> INTEGRATED =
      all("801 810 902 909 90c 1013 1033 1035 1036 1103 1150 1151 1152 1153");

  public Gfx {
    if (major < 1 || major > 99 || minor < 0 || minor > 15 || stepping < 0 || stepping > 15) {
      throw new IllegalArgumentException(
          major + "." + minor + "." + stepping + " is not the version of an AMD processor");
    }
  }

  /** Parses {@code gfx90a}. */
  public static Gfx parse(String text) {
    Matcher name = NAME.matcher(text.strip());
    if (!name.matches()) {
      throw new IllegalArgumentException(
          SafeText.quoted(text) + " is not an AMD processor such as gfx942");
    }
    return new Gfx(
        Integer.parseInt(name.group(1)),
        Integer.parseInt(name.group(2), 16),
        Integer.parseInt(name.group(3), 16));
  }

  /** From the kernel's {@code gfx_target_version}: 90010 is gfx90a. */
  public static Gfx ofKernelVersion(int version) {
    return new Gfx(version / 10000, version / 100 % 100, version % 100);
  }

  @Override
  public Vendor vendor() {
    return Vendor.AMD;
  }

  @Override
  public int rank() {
    return major << 8 | minor << 4 | stepping;
  }

  /** Whether its code differs with ECC on the on-chip memory. */
  public boolean hasSramecc() {
    return WITH_SRAMECC.contains(this);
  }

  /**
   * Whether a device states an XNACK mode, which is off unless the host or the process turns it on.
   */
  public boolean hasXnack() {
    return XNACK_OFF.contains(this);
  }

  /** Whether a process can choose its own XNACK mode. On the others the kernel sets one for all. */
  public boolean switchesXnack() {
    return SWITCHING_XNACK.contains(this);
  }

  /** Whether it is only ever the graphics part of a CPU. */
  public boolean integrated() {
    return INTEGRATED.contains(this);
  }

  /** The name without {@code gfx}. */
  public String number() {
    return major + Integer.toHexString(minor) + Integer.toHexString(stepping);
  }

  @Override
  public String toString() {
    return "gfx" + number();
  }

  static List<Gfx> all(String numbers) {
    return Stream.of(numbers.split(" ", -1)).map(number -> parse("gfx" + number)).toList();
  }
}
