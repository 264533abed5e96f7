package io.kernelfit.e2e.stage;

import static java.util.Objects.requireNonNullElse;

import io.kernelfit.e2e.cluster.Checkout;
import io.kernelfit.e2e.cluster.Command;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/** One CUDA program, built by nvcc for different targets. */
public enum Program {
  SM_89("arch=compute_89,code=sm_89"),
  SM_80_PTX("arch=compute_80,code=[sm_80,compute_80]"),
  SM_90A("arch=compute_90a,code=sm_90a"),
  /** For Pascal, which the simulated fleet does not have. */
  SM_61("arch=compute_61,code=sm_61");

  private final String gencode;

  Program(String gencode) {
    this.gencode = gencode;
  }

  public String tag() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The executable, compiled on first use. */
  public synchronized Path file() {
    Path source = Checkout.resolve("e2e/src/main/cuda/train.cu");
    Path file = Checkout.resolve("e2e/target/programs/" + tag());
    try {
      if (!Files.exists(file)
          || Files.getLastModifiedTime(file).compareTo(Files.getLastModifiedTime(source)) < 0) {
        Path partial = Files.createTempFile(Files.createDirectories(file.getParent()), tag(), "");
        Command.of(
                requireNonNullElse(System.getenv("NVCC"), "nvcc"),
                "-Wno-deprecated-gpu-targets",
                "-gencode",
                gencode,
                "-o",
                partial.toString(),
                source.toString())
            .run();
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      }
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
