package io.kernelfit.api.job;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;

/**
 * Reads a spec without ever failing. The schema cannot rule out all that the model refuses, and one
 * object that cannot be read would end a watch of all GpuJobs.
 */
final class LenientSpec extends JsonDeserializer<GpuJobSpec> {

  @Override
  public GpuJobSpec deserialize(JsonParser parser, DeserializationContext context)
      throws IOException {
    JsonNode tree = context.readTree(parser);
    try {
      return context.readTreeAsValue(tree, GpuJobSpec.class);
    } catch (JsonMappingException e) {
      GpuJobSpec spec = new GpuJobSpec();
      tree.forEachEntry(spec::setAdditionalProperty);
      String path =
          e.getPath().stream()
              .map(step ->
                  step.getFieldName() == null
                      ? "[" + step.getIndex() + "]"
                      : "." + step.getFieldName())
              .collect(joining());
      spec.unreadable = "spec" + path + ": " + e.getOriginalMessage();
      return spec;
    }
  }
}
