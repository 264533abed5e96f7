package io.kernelfit.core.load;

import io.kernelfit.core.inventory.GpuFile;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What an image tells of its {@code libamdhip64}.
 *
 * @param beforeGenerics whether it has one, and the newest is older than ROCm 6.4
 * @param beforeRocm6 whether the newest that it has or links is from ROCm 5 or earlier
 */
public record HipRuntime(boolean beforeGenerics, boolean beforeRocm6) {
  public static final HipRuntime RECENT = new HipRuntime(false, false);

  private static final Pattern VERSION =
      Pattern.compile("libamdhip64(?:-[0-9a-f]+)?\\.so\\.([0-9]{1,3})(?:\\.([0-9]{1,3}))?");
  private static final int PER_MAJOR = 1000;

  public static HipRuntime of(List<GpuFile> files) {
    OptionalInt held =
        files.stream()
            .filter(HipRuntime::isRuntime)
            .mapToInt(
                file -> Math.min(version(file.path()), version(String.valueOf(file.soname()))))
            .max();
    OptionalInt linked =
        files.stream()
            .flatMap(file -> file.needed().stream())
            .filter(name -> name.startsWith("libamdhip64"))
            .mapToInt(HipRuntime::version)
            .max();
    return new HipRuntime(
        held.orElse(Integer.MAX_VALUE) < 6 * PER_MAJOR + 4,
        held.orElse(linked.orElse(Integer.MAX_VALUE)) < 6 * PER_MAJOR);
  }

  public static boolean isRuntime(GpuFile file) {
    return file.path().startsWith("libamdhip64", file.path().lastIndexOf('/') + 1);
  }

  /** The newest version that a name may stand for. */
  private static int version(String name) {
    Matcher version = VERSION.matcher(name);
    if (!version.find()) {
      return Integer.MAX_VALUE;
    }
    return Integer.parseInt(version.group(1)) * PER_MAJOR
        + (version.group(2) == null ? PER_MAJOR - 1 : Integer.parseInt(version.group(2)));
  }
}
