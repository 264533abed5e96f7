package io.kernelfit.core.host;

import io.kernelfit.core.gpu.Architecture;
import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.CudaError;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.GpuClass;
import io.kernelfit.core.inventory.CompatNote;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.Inventory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An image's cuda-compat package: a user-mode driver that can stand in for an older host's.
 *
 * @param hosts the host branches that it supports; empty when it does not say
 * @param forced whether the image puts it on the library path for every host. Otherwise NVIDIA's
 *     container toolkit does so for the hosts that it supports
 */
public record Compat(String path, CudaVersion cuda, List<Integer> hosts, boolean forced) {
  private static final Pattern LIBRARY =
      Pattern.compile("(.*)/libcuda\\.so\\.([0-9]{3})\\.[0-9.]+");
  private static final Pattern HOOKED =
      Pattern.compile("/usr/local/cuda(-[0-9.]+)?/compat(/lib\\.real)?");

  /** What it does on one host. */
  public enum Effect {
    NONE(null),
    RAISES_DRIVER(null),
    OLDER_THAN_HOST(CudaError.SYSTEM_DRIVER_MISMATCH),
    UNSUPPORTED_HOST(CudaError.SYSTEM_DRIVER_MISMATCH),
    UNSUPPORTED_GPU(CudaError.COMPAT_NOT_SUPPORTED_ON_DEVICE),
    DROPPED_GPU(CudaError.NO_DEVICE);

    private final @Nullable CudaError error;

    Effect(@Nullable CudaError error) {
      this.error = error;
    }

    public @Nullable CudaError error() {
      return error;
    }
  }

  /** The package among {@code files} that a container with this environment may load. */
  public static Optional<Compat> find(
      Inventory inventory, List<GpuFile> files, Map<String, String> env) {
    List<String> searched =
        new ArrayList<>(List.of(env.getOrDefault("LD_LIBRARY_PATH", "").split(":", -1)));
    searched.addAll(inventory.libraryDirs());
    if (List.of("1", "true").contains(env.getOrDefault("VLLM_ENABLE_CUDA_COMPATIBILITY", ""))) {
      searched.add("/usr/local/cuda/compat");
    }
    searched.replaceAll(inventory::realPath);
    String usual = inventory.realPath("/usr/local/cuda/compat");
    Compat found = null;
    for (GpuFile file : files) {
      Matcher library = LIBRARY.matcher(file.path());
      if (!library.matches() || (file.compat() == null && !library.group(1).contains("compat"))) {
        continue;
      }
      String directory = library.group(1);
      boolean forced = searched.contains(directory);
      Compat compat = of(file, Integer.parseInt(library.group(2)), forced);
      if (forced) {
        return Optional.of(compat);
      }
      if (directory.equals(usual) || (found == null && HOOKED.matcher(directory).matches())) {
        found = compat;
      }
    }
    return Optional.ofNullable(found);
  }

  public Effect on(CudaDevice host) {
    if (host.driver().atLeast(cuda)) {
      return forced && !host.driver().equals(cuda) ? Effect.OLDER_THAN_HOST : Effect.NONE;
    }
    boolean supported = hosts.isEmpty() || hosts.contains(Drivers.branch(host.driver()));
    if (!supported && !forced) {
      return Effect.NONE;
    }
    if (host.gpuClass() == GpuClass.GEFORCE) {
      return Effect.UNSUPPORTED_GPU;
    }
    if (!supported) {
      return Effect.UNSUPPORTED_HOST;
    }
    return Architecture.droppedByDriver(host.capability(), cuda)
        ? Effect.DROPPED_GPU
        : Effect.RAISES_DRIVER;
  }

  private static Compat of(GpuFile file, int branch, boolean forced) {
    CompatNote note = file.compat();
    return new Compat(
        file.path(),
        note == null || note.cuda() == null ? Drivers.ofBranch(branch) : note.cuda(),
        note == null ? List.of() : note.branches(),
        forced);
  }
}
