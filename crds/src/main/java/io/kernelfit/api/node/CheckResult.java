package io.kernelfit.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** How one check went. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record CheckResult(
    String name,
    @JsonPropertyDescription("Passed, Unsupported, or the kind of failure.") Reason result,
    String message,
    @JsonPropertyDescription("The kernel at fault.") @Nullable String kernel,
    long millis) {

  public boolean failed() {
    return result != Reason.PASSED && result != Reason.UNSUPPORTED;
  }
}
