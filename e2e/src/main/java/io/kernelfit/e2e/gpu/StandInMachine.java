package io.kernelfit.e2e.gpu;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNull;

import io.kernelfit.e2e.cluster.Checkout;
import io.kernelfit.e2e.cluster.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * A machine with simulated GPUs, which the built agent reaches through its real JCuda and NVML
 * code. src/main/native/machine.h says how one is described.
 */
public final class StandInMachine {
  public static final String CUDA = "libcuda.so.1";
  public static final String NVML = "libnvidia-ml.so.1";
  static final Path LIBRARIES = buildLibraries();

  private final Path dir;

  /** Sets one up in an empty folder. */
  public StandInMachine(Path dir, String... description) throws IOException {
    this.dir = dir;
    for (String library : List.of(CUDA, NVML)) {
      Files.createSymbolicLink(dir.resolve(library), LIBRARIES.resolve(library));
    }
    write("journal", "");
    write("xids", "");
    describe(description);
    reboot();
  }

  private static Path buildLibraries() {
    Path out = Checkout.resolve("e2e/target/stand-ins");
    Command.of(Checkout.resolve("e2e/src/main/native/build.sh").toString(), out.toString()).run();
    return out;
  }

  /** The UUID of the GPU on this line of the description, counting from 0. */
  public static String uuid(int index) {
    return "GPU-00000000-0000-0000-0000-%012x".formatted(index);
  }

  public Path dir() {
    return dir;
  }

  /** {@code bin/kernelfit-agent} on this machine. */
  public Command agent(String... arguments) {
    return Command.of(Checkout.resolve("bin/kernelfit-agent").toString())
        .with(arguments)
        .withEnv("LD_LIBRARY_PATH", dir.toString());
  }

  /** Changes the machine, for the processes that start from now on. */
  public void describe(String... lines) throws IOException {
    write("gpus.conf", String.join("\n", lines) + "\n");
  }

  public void remove(String library) throws IOException {
    Files.delete(dir.resolve(library));
  }

  public void reboot() throws IOException {
    write("proc/sys/kernel/random/boot_id", UUID.randomUUID() + "\n");
  }

  public void loadKernelModule(String version) throws IOException {
    write("sys/module/nvidia/version", version + "\n");
  }

  public void reportXid(int gpu, int xid) throws IOException {
    Files.writeString(dir.resolve("xids"), gpu + " " + xid + "\n", APPEND);
  }

  /** For each context so far, its GPU's UUID, and " blocking" if it ran one launch at a time. */
  public List<String> contexts() throws IOException {
    return Files.readAllLines(dir.resolve("journal"));
  }

  void write(String name, String text) throws IOException {
    Path file = dir.resolve(name);
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.move(Files.writeString(dir.resolve("next"), text), file, ATOMIC_MOVE);
  }
}
