package io.kernelfit.scanner.binary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.scanner.fixture.Samples;
import io.kernelfit.scanner.fixture.Scans;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares with LLVM's bundler: on samples, or on the packages of make check-llvm. */
class LlvmToolsTest {
  /** The bundler reads one bundle, so the section is cut where one starts, on a page of its own. */
  private static final int ALIGNMENT = 4096;

  @Test
  void countsTheSameCodeObjectsInEveryFile(@TempDir Path sample, @TempDir Path work)
      throws IOException {
    Files.write(
        sample.resolve("libplain.so"),
        Samples.hip("--offload-arch=gfx90a:xnack+,gfx90a:xnack-,gfx1100"));
    Files.write(
        sample.resolve("libpacked.so"),
        Samples.hip("--offload-arch=gfx942,gfx1030 --offload-compress"));
    for (String root : System.getProperty("packages", sample.toString()).split(" ", -1)) {
      Map<String, GpuFile> scanned =
          Scans.scan(root).files().stream().collect(Collectors.toMap(GpuFile::path, file -> file));
      long entries = 0;
      List<Path> binaries = CuobjdumpTest.binaries(Path.of(root));
      for (Path binary : binaries) {
        GpuFile file = scanned.get("/" + Path.of(root).relativize(binary));
        Map<String, Long> theirs = bundler(binary, work);
        assertThat(ours(file == null ? List.of() : file.modules()))
            .as(binary.toString())
            .isEqualTo(theirs);
        entries += theirs.values().stream().mapToLong(count -> count).sum();
      }
      System.out.printf("%s: %d ELF files, %d code objects%n", root, binaries.size(), entries);
      assertThat(entries).isPositive();
    }
  }

  private static Map<String, Long> ours(List<GpuModule> modules) {
    Map<String, Long> counts = new TreeMap<>();
    modules.stream()
        .filter(module -> module.section().equals(".hip_fatbin"))
        .forEach(module ->
            module
                .code()
                .forEach(code ->
                    counts.merge(code.target().toString(), (long) module.count(), Long::sum)));
    return counts;
  }

  private static Map<String, Long> bundler(Path binary, Path work) throws IOException {
    Samples.shell(work, "objcopy -O binary --only-section=.hip_fatbin '" + binary + "' section");
    Map<String, Long> counts = new TreeMap<>();
    try (FileChannel section = FileChannel.open(work.resolve("section"))) {
      long end = section.size();
      for (long at = (end - 1) / ALIGNMENT * ALIGNMENT; at >= 0 && end > 0; at -= ALIGNMENT) {
        byte[] start = new byte[24];
        section.read(ByteBuffer.wrap(start), at);
        String magic = new String(start, UTF_8);
        if (magic.startsWith("CCOB") || magic.equals("__CLANG_OFFLOAD_BUNDLE__")) {
          try (var bundle = Files.newOutputStream(work.resolve("bundle"))) {
            section.transferTo(
                at,
                magic.startsWith("CCOB") ? Bytes.u32(start, 8) : end - at,
                Channels.newChannel(bundle));
          }
          Samples.shell(work, "$LLVM/clang-offload-bundler --list --type=o --input=bundle")
              .lines()
              .filter(id -> !id.startsWith("host"))
              .forEach(id -> counts.merge(id.substring(id.indexOf("gfx")), 1L, Long::sum));
          end = at;
        }
      }
    }
    return counts;
  }
}
