package io.kernelfit.core.gpu;

import io.kernelfit.core.text.SafeText;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * AMD's generic targets, each of which runs on several processors. Every one is still at its first
 * version.
 */
public final class GenericTargets {
  static final Pattern NAME = Pattern.compile("gfx([1-9][0-9]?)(?:-([0-9]))?-generic");

  private static final Map<String, List<Gfx>> MEMBERS =
      Map.of(
          "gfx9-generic", Gfx.all("900 902 904 906 909 90c"),
          "gfx9-4-generic", Gfx.all("942 950"),
          "gfx10-1-generic", Gfx.all("1010 1011 1012 1013"),
          "gfx10-3-generic", Gfx.all("1030 1031 1032 1033 1034 1035 1036"),
          "gfx11-generic", Gfx.all("1100 1101 1102 1103 1150 1151 1152 1153"),
          "gfx12-generic", Gfx.all("1200 1201"),
          "gfx12-5-generic", Gfx.all("1250 1251"));

  private GenericTargets() {}

  /** Whether one generic target covers both, so that they share most of an instruction set. */
  public static boolean related(Gfx one, Gfx other) {
    return MEMBERS.values().stream()
        .anyMatch(members -> members.contains(one) && members.contains(other));
  }

  /**
   * Lowest first. One that is not in the table is taken to cover the version that its name gives.
   */
  static List<Gfx> members(String generic) {
    List<Gfx> known = MEMBERS.get(generic);
    if (known != null) {
      return known;
    }
    Matcher name = NAME.matcher(generic);
    if (!name.matches()) {
      throw new IllegalArgumentException(
          SafeText.quoted(generic) + " is not a generic target such as gfx11-generic");
    }
    int major = Integer.parseInt(name.group(1));
    int minor = name.group(2) == null ? 0 : Integer.parseInt(name.group(2));
    return IntStream.range(0, 4).mapToObj(stepping -> new Gfx(major, minor, stepping)).toList();
  }
}
