package io.kernelfit.api.job;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** One diagnosed run of a container. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public class Failure {
  @JsonPropertyDescription("The number of the attempt.")
  public int attempt;

  @JsonPropertyDescription("The pod.")
  public String pod = "";

  @JsonPropertyDescription("Its container.")
  public String container = "";

  @JsonPropertyDescription("Its node.")
  public @Nullable String node;

  @JsonPropertyDescription("Whose fault it was.")
  public String kind = "";

  @JsonPropertyDescription("The CUDA error code.")
  public @Nullable Integer error;

  @JsonPropertyDescription("What happened.")
  public String cause = "";

  @JsonPropertyDescription("What to do.")
  public @Nullable String fix;

  @JsonPropertyDescription("The line of the log that shows it.")
  public @Nullable String evidence;

  @JsonPropertyDescription("The source line that the trace blames.")
  public @Nullable String location;

  @JsonPropertyDescription(
      "Whether CUDA_LAUNCH_BLOCKING=1 was set, which makes the location reliable.")
  public @Nullable Boolean launchBlocking;
}
