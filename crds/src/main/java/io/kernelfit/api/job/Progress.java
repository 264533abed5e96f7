package io.kernelfit.api.job;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** What one attempt hands to the next. */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@JsonIgnoreProperties(ignoreUnknown = true)
public class Progress {
  @JsonPropertyDescription("Pods that succeeded.")
  public int succeeded;

  @JsonPropertyDescription("The program's own failures, which count against backoffLimit.")
  public int failed;

  @JsonPropertyDescription("Indexes that are not run again.")
  public @Nullable String completedIndexes;

  @JsonPropertyDescription(
      "Indexes that used up backoffLimitPerIndex by the program's own failures.")
  public @Nullable String failedIndexes;

  @JsonPropertyDescription("How much of activeDeadlineSeconds is spent.")
  public long activeSeconds;
}
