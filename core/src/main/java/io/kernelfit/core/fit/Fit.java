package io.kernelfit.core.fit;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A verdict, explained.
 *
 * @param reason one clause, such as "/app/train has sm_89 only"
 * @param expectedError the CUDA error code that the workload would get
 * @param fix one clause, such as "rebuild with -gencode arch=compute_80,code=sm_80"
 * @param files the files that decided
 * @param ignore the {@code ignore} patterns that would lift a refusal
 */
public record Fit(
    Verdict verdict,
    String reason,
    @Nullable Integer expectedError,
    @Nullable String fix,
    List<String> files,
    List<String> ignore) {

  public Fit {
    files = List.copyOf(files);
    ignore = List.copyOf(ignore);
  }
}
