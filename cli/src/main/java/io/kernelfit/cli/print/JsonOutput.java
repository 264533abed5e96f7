package io.kernelfit.cli.print;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.scanner.io.Json;
import java.io.UncheckedIOException;
import java.util.Collection;

/** The JSON that commands print. It is ASCII, so that no name in it can steer a terminal. */
public final class JsonOutput {
  /** Goes up when a field is removed or changes its meaning. */
  private static final int VERSION = 1;

  private JsonOutput() {}

  public static ObjectNode document() {
    return Json.MAPPER.createObjectNode().put("version", VERSION);
  }

  public static String print(ObjectNode json) {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("");
    DefaultPrettyPrinter layout =
        new DefaultPrettyPrinter(separators)
            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
    try {
      return Json.MAPPER
              .writer(layout)
              .with(JsonWriteFeature.ESCAPE_NON_ASCII)
              .writeValueAsString(json)
          + "\n";
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void strings(ObjectNode json, String field, Collection<?> values) {
    ArrayNode array = json.putArray(field);
    values.forEach(value -> array.add(value.toString()));
  }
}
