package io.kernelfit.scanner.io;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** JSON from outside, within bounds. */
public final class Json {
  public static final ObjectMapper MAPPER = mapper(-1);
  private static final ObjectMapper DOCUMENTS = mapper(250_000);

  private Json() {}

  private static ObjectMapper mapper(long tokens) {
    StreamReadConstraints bounds =
        StreamReadConstraints.builder().maxNestingDepth(64).maxTokenCount(tokens).build();
    return new ObjectMapper(JsonFactory.builder().streamReadConstraints(bounds).build());
  }

  /** Parses a document. An error gives the place but not the text, which may be a secret. */
  public static JsonNode parse(byte[] bytes, String what) throws ScanException {
    try {
      return DOCUMENTS.readTree(Text.decode(bytes));
    } catch (JacksonException e) {
      JsonLocation at = e.getLocation();
      throw at == null
          ? ScanException.overLimit(what + " is JSON with too many or too deeply nested values")
          : ScanException.corrupt(
              "%s is not valid JSON (line %d, column %d)"
                  .formatted(what, at.getLineNr(), at.getColumnNr()));
    }
  }

  public static byte[] bytes(JsonNode document) {
    return document.toString().getBytes(StandardCharsets.UTF_8);
  }

  /** The strings of an array; none for anything else. */
  public static List<String> strings(JsonNode array) {
    return array.valueStream().filter(JsonNode::isTextual).map(JsonNode::asText).toList();
  }
}
