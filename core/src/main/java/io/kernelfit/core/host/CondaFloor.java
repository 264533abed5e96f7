package io.kernelfit.core.host;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.inventory.CondaRecord;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The lowest architecture that an image's conda packages say they run on. */
public record CondaFloor(CondaRecord source, ComputeCapability lowest) {
  private static final Pattern BOUND =
      Pattern.compile(
          "(?:cuda-arch|__cuda_arch)\\s*(?:>=|==?)?\\s*([1-9][0-9]?)(?:\\.([0-9]))?(?![0-9]).*");

  /**
   * What the packages ask for. The version of {@code cuda-arch} itself counts only where none asks,
   * since the solver may have chosen it after the GPU of the machine that built the image.
   */
  public static Optional<CondaFloor> find(List<CondaRecord> records) {
    Comparator<CondaFloor> byLowest = Comparator.comparing(CondaFloor::lowest);
    return records.stream()
        .filter(source -> !source.name().equals("cuda-arch"))
        .flatMap(source -> source.requires().stream().flatMap(bound -> read(source, bound)))
        .max(byLowest)
        .or(() ->
            records.stream()
                .flatMap(source -> read(source, source.name() + " " + source.version()))
                .max(byLowest));
  }

  /** The path by which {@code ignore} and mounts know a record. */
  public static String path(CondaRecord source) {
    return (source.prefix() + "/conda-meta/" + source.name()).replace("//", "/");
  }

  private static Stream<CondaFloor> read(CondaRecord source, String text) {
    Matcher bound = BOUND.matcher(text);
    return bound.matches()
        ? Stream.of(
            new CondaFloor(
                source,
                ComputeCapability.parse(
                    bound.group(1) + "." + (bound.group(2) == null ? "0" : bound.group(2)))))
        : Stream.empty();
  }
}
