package io.kernelfit.api.job;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.LinkedHashMap;
import java.util.Map;

/** One build of a job. */
@JsonIgnoreProperties(ignoreUnknown = true)
public class Variant {
  @JsonPropertyDescription("Unique in the list.")
  @Required
  @Size(min = 1, max = 63)
  @Pattern("^[A-Za-z0-9][-+._A-Za-z0-9]*$")
  public String name = "";

  @JsonPropertyDescription("Images by container name. Other containers keep the template's image.")
  @Required
  @Size(max = 32)
  public Map<String, String> images = new LinkedHashMap<>();

  @JsonPropertyDescription(
      "GPU resources by container name, such as {train: {amd.com/gpu: 1}}. They replace that container's GPU resources in the template.")
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  @Size(max = 32)
  public Map<String, Map<String, Integer>> resources = new LinkedHashMap<>();
}
