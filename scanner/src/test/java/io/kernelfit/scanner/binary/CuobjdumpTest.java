package io.kernelfit.scanner.binary;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.scanner.fixture.Samples;
import io.kernelfit.scanner.fixture.Scans;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares with NVIDIA's reader: on a sample, or on the packages of make check-cuobjdump. */
class CuobjdumpTest {
  private static final Pattern LISTED =
      Pattern.compile("(?m)^(ELF|PTX) file +\\d+: .*sm_(\\d+)[af]?\\.(?:cubin|ptx)$");

  @Test
  void countsTheSameCubinsAndPtxInEveryFile(@TempDir Path sample) throws IOException {
    Files.write(sample.resolve("app"), Samples.program());
    SoftAssertions softly = new SoftAssertions();
    for (String root : System.getProperty("packages", sample.toString()).split(" ", -1)) {
      Map<String, GpuFile> scanned =
          Scans.scan(root).files().stream().collect(Collectors.toMap(GpuFile::path, file -> file));
      long entries = 0;
      List<Path> binaries = binaries(Path.of(root));
      for (Path binary : binaries) {
        GpuFile file = scanned.get("/" + Path.of(root).relativize(binary));
        Map<String, Long> theirs = cuobjdump(binary);
        softly
            .assertThat(ours(file == null ? List.of() : file.modules()))
            .as(binary.toString())
            .isEqualTo(theirs);
        entries += theirs.values().stream().mapToLong(count -> count).sum();
      }
      System.out.printf("%s: %d ELF files, %d cubins and PTX%n", root, binaries.size(), entries);
      assertThat(binaries).isNotEmpty();
    }
    softly.assertAll();
  }

  static List<Path> binaries(Path root) throws IOException {
    try (Stream<Path> files = Files.find(root, 99, (_, found) -> found.isRegularFile())) {
      return files.filter(CuobjdumpTest::isHostElf).toList();
    }
  }

  private static boolean isHostElf(Path file) {
    try (var in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(ElfHeader.BYTES);
      return ElfHeader.isAt(start, 0, start.length) && !ElfHeader.read(start, 0).cpu().isEmpty();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  /** cuobjdump looks in one section only, and at relocatable code only in an object file. */
  private static Map<String, Long> ours(List<GpuModule> modules) {
    boolean linked = modules.stream().anyMatch(module -> module.section().equals(".nv_fatbin"));
    Map<String, Long> counts = new TreeMap<>();
    for (GpuModule module : modules) {
      for (Code code : module.code()) {
        Target target = code.target();
        if (module.section().equals(linked ? ".nv_fatbin" : "__nv_relfatbin")
            && target.form() != Target.Form.LTO) {
          String kind = target.form() == Target.Form.PORTABLE ? "PTX " : "ELF ";
          counts.merge(kind + target.chip().rank(), (long) module.count(), Long::sum);
        }
      }
    }
    return counts;
  }

  private static Map<String, Long> cuobjdump(Path binary) throws IOException {
    String listing =
        Samples.shell(
            binary.getParent(), "$CUOBJDUMP --list-elf --list-ptx '" + binary + "' || true");
    return LISTED
        .matcher(listing)
        .results()
        .collect(
            Collectors.groupingBy(
                line -> line.group(1) + " " + line.group(2), TreeMap::new, Collectors.counting()));
  }
}
