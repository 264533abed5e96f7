package io.kernelfit.api.job;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** {@code spec.debug}. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public class Debug {

  /** When kernels are launched one at a time. */
  public enum LaunchBlocking {
    Never,
    Always,
    OnRetry
  }

  @JsonPropertyDescription(
      "When to set CUDA_LAUNCH_BLOCKING=1, so that a trace blames the right line. OnRetry sets it for the retry after a sticky error. Default: Never.")
  public @Nullable LaunchBlocking launchBlocking;
}
