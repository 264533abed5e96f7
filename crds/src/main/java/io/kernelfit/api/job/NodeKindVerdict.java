package io.kernelfit.api.job;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** How a job fits the nodes that have the same GPUs and driver. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public class NodeKindVerdict {
  @JsonPropertyDescription("The GPU product, with the driver where that tells two kinds apart.")
  public String kind = "";

  @JsonPropertyDescription("How many such nodes there are.")
  public int nodes;

  @JsonPropertyDescription("How many of them could run the job.")
  public int fitting;

  @JsonPropertyDescription("Native, Jit, Partial, Incompatible or Unknown.")
  public String verdict = "";

  @JsonPropertyDescription("Why, and what would fix it.")
  public @Nullable String message;
}
