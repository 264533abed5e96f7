package io.kernelfit.core.catalog;

import io.kernelfit.core.text.Glob;
import java.util.List;

/**
 * What the catalog knows about some files.
 *
 * @param name what {@code require} takes and what results call it
 * @param files matched against each path, also without its version suffix and wheel hash
 * @param variable for {@link Loads#RUNTIME_FILE}, the variable that overrides the choice, or empty
 * @param compiler whether it generates GPU code at run time
 */
public record Entry(
    String name,
    Role role,
    Loads loads,
    List<Glob> files,
    String variable,
    boolean compiler,
    String reason) {

  /** What follows when its code does not load. */
  public enum Role {
    /** Incompatible. It also decides between Native and Jit. */
    MAIN,
    /** Partial. */
    OPTIONAL,
    /** Incompatible for unknown code that links it, and Partial for a known package that does. */
    LIBRARY,
    /** As a library, but known packages check the GPU before they call it. */
    ON_DEMAND,
    /** Nothing: workloads do not load it. */
    UNUSED
  }

  /** How much of its code has to load. */
  public enum Loads {
    /** Each module, with the exceptions of the general rules. */
    EVERY_MODULE,
    /** The modules with the most targets. The others are kernels for particular GPUs. */
    WIDEST_MODULES,
    /** Each module, but only on GPUs from its lowest target on. Older ones never call it. */
    FROM_LOWEST_TARGET,
    /** More than a stray one: it chooses among its modules at run time. */
    SOME_MODULES,
    /** Any one of its files. */
    ONE_FILE,
    /** The file whose name is nearest to the CUDA runtime's version. */
    RUNTIME_FILE
  }

  public Entry {
    files = List.copyOf(files);
  }
}
