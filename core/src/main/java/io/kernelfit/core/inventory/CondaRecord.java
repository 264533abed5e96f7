package io.kernelfit.core.inventory;

import java.util.List;

/**
 * An installed conda package that is {@code cuda-version} or {@code cuda-arch}, or that depends on
 * {@code cuda-arch} or {@code __cuda_arch}.
 *
 * @param prefix the environment's directory, which holds {@code conda-meta}
 * @param requires its {@code depends} and {@code constrains} on {@code cuda-arch}, {@code
 *     cuda-version}, {@code __cuda_arch} and {@code __cuda}, as written: {@code __cuda_arch >=8.0}
 */
public record CondaRecord(String prefix, String name, String version, List<String> requires) {

  public CondaRecord {
    requires = List.copyOf(requires);
  }
}
