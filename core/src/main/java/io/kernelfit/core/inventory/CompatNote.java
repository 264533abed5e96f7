package io.kernelfit.core.inventory;

import io.kernelfit.core.gpu.CudaVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ELF note {@code .note.cuda.fwd_compatibility} of a cuda-compat library.
 *
 * @param cuda the CUDA version that it provides
 * @param branches the host driver branches that it runs on, such as 535
 */
public record CompatNote(@Nullable CudaVersion cuda, List<Integer> branches) {

  public CompatNote {
    branches = List.copyOf(branches);
  }
}
