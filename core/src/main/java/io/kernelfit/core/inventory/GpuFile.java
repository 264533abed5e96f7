package io.kernelfit.core.inventory;

import io.kernelfit.core.gpu.CudaVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file that holds GPU code, or that is or links to a part of CUDA.
 *
 * @param path absolute; a member of an archive is {@code /app/lib.jar!/native/libx.so}
 * @param soname its ELF {@code DT_SONAME}
 * @param needed its ELF {@code DT_NEEDED} libraries
 * @param runtime the CUDA runtime that it is, links to or has linked in; where only the major
 *     version shows, as in {@code libcudart.so.12}, the minor is 0
 */
public record GpuFile(
    String path,
    long size,
    Kind kind,
    List<GpuModule> modules,
    @Nullable String soname,
    List<String> needed,
    @Nullable CudaVersion runtime) {

  /** What the bytes are, whatever the name says. */
  public enum Kind {
    EXECUTABLE,
    SHARED_LIBRARY,
    /** A host object file or a static library: input for a linker. */
    OBJECT,
    /** A bare fatbin, cubin or PTX file. */
    GPU_CODE
  }

  public GpuFile {
    modules = List.copyOf(modules);
    needed = List.copyOf(needed);
  }
}
