package io.kernelfit.core.parts;

import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.load.Load;
import io.kernelfit.core.load.Loader;
import java.util.List;

/**
 * Modules that the driver treats alike, and what follows when they do not load.
 *
 * @param fallback for a module linked with {@code -rdc}, the relocatable ones whose PTX the driver
 *     compiles and links in its place
 */
record Unit(GpuModule module, List<GpuModule> fallback, Need need) {

  enum Need {
    REQUIRED,
    /** Only for {@code a} or {@code f} targets, beside general code. */
    SPECIALISED,
    /** One of a large library's few that start at a newer GPU than the rest. */
    RAISES_FLOOR,
    /** Not called on GPUs older than its lowest target. */
    FROM_LOWEST_TARGET,
    /** The program takes it only where it fits. */
    CHOSEN,
    /** The program chooses among modules, and this may or may not be one of those. */
    UNDECIDED
  }

  Load load(Loader loader) {
    Load linked = loader.load(module);
    if (linked != Load.NO_CODE || fallback.isEmpty()) {
      return linked;
    }
    List<Load> loads = fallback.stream().map(loader::load).toList();
    for (Load load : loads) {
      if (!load.runs() && load != Load.NO_CODE) {
        return load;
      }
    }
    if (loads.contains(Load.NO_CODE)) {
      return loads.stream().anyMatch(Load::runs) ? Load.PART_UNLINKED : Load.UNLINKED;
    }
    return loads.contains(Load.JIT) ? Load.JIT : Load.NATIVE;
  }

  boolean startsAbove(Loader loader) {
    return loader.device() instanceof CudaDevice device
        && module.code().stream()
            .allMatch(code -> device.chip().compareTo(code.target().chip()) < 0);
  }
}
