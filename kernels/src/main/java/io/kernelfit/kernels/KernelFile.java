package io.kernelfit.kernels;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One module compiled for one target.
 *
 * @param module {@code base}, {@code hip}, or a tensor format such as {@code fp8}
 * @param target such as {@code sm_90a} for a cubin, {@code compute_75} for PTX, or {@code gfx942}
 *     for a code object
 */
public record KernelFile(String module, String target) {

  /** Every file that the build made. */
  public static List<KernelFile> all() {
    List<KernelFile> files = new ArrayList<>();
    for (String name : new String(resource("index"), US_ASCII).strip().split("\n", -1)) {
      String[] parts = name.split("\\.", -1);
      files.add(new KernelFile(parts[0], parts[1]));
    }
    return files;
  }

  public byte[] read() {
    return resource(
        module
            + "."
            + target
            + (target.startsWith("sm_") ? ".cubin" : target.startsWith("gfx") ? ".hsaco" : ".ptx"));
  }

  private static byte[] resource(String name) {
    try (InputStream in = KernelFile.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IllegalStateException("this build lacks the kernel file " + name);
      }
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
