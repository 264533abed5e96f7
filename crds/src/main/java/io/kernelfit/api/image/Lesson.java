package io.kernelfit.api.image;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** What one failure taught. */
@JsonIgnoreProperties(ignoreUnknown = true)
public class Lesson {
  @JsonPropertyDescription("Where not to run again.")
  public Exclusion exclusion = new Exclusion();

  @JsonPropertyDescription("When it is forgotten.")
  public String expires = "";
}
