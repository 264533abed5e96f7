package io.kernelfit.scanner.format;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.inventory.Launch;
import io.kernelfit.scanner.io.Json;
import io.kernelfit.scanner.io.MeteredStream;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.Text;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** An inventory as gzipped JSON. Equal inventories give equal bytes. */
public final class InventoryFormat {
  /** Goes up when the form changes, or when a scan would find other facts in the same bytes. */
  public static final int VERSION = 1;

  private static final int MOST_BYTES = 64 << 20;

  /** Bounds the memory that parsing takes, which is many times the text. */
  private static final int MOST_VALUE_BYTES = 4 << 20;

  private InventoryFormat() {}

  public static byte[] encode(Inventory inventory) {
    ObjectNode rest = Json.MAPPER.createObjectNode();
    inventory.env().forEach(rest.putObject("env")::put);
    FileJson.putAll(rest, "entrypoint", inventory.launch().entrypoint());
    FileJson.putAll(rest, "cmd", inventory.launch().cmd());
    FileJson.put(rest, "workingDir", inventory.launch().workingDir());
    inventory.links().forEach(rest.putObject("links")::put);
    FileJson.putAll(rest, "libraryDirs", inventory.libraryDirs());
    inventory
        .conda()
        .forEach(record -> rest.withArrayProperty("conda").add(FileJson.write(record)));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.MAPPER.createGenerator(new GZIPOutputStream(bytes))) {
      json.writeStartObject();
      json.writeNumberField("version", VERSION);
      for (Map.Entry<String, JsonNode> field : rest.properties()) {
        json.writeObjectField(field.getKey(), field.getValue());
      }
      json.writeArrayFieldStart("files");
      for (GpuFile file : inventory.files()) {
        json.writeTree(FileJson.write(file));
      }
      json.writeEndArray();
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Fails as UNSUPPORTED for another version, whose image then needs a new scan. */
  public static Inventory decode(byte[] bytes) throws ScanException {
    long[] allowed = {MOST_VALUE_BYTES};
    try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(bytes));
        MeteredStream in = new MeteredStream(gzip, total -> check(total, allowed[0]));
        JsonParser json = Json.MAPPER.createParser(in)) {
      json.nextToken();
      int version = "version".equals(json.nextFieldName()) ? json.nextIntValue(-1) : -1;
      if (version != VERSION) {
        throw new ScanException(
            ScanException.Kind.UNSUPPORTED,
            "the inventory has format version " + version + ", and this release reads " + VERSION);
      }
      ObjectNode rest = Json.MAPPER.createObjectNode();
      List<GpuFile> files = new ArrayList<>();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        if (json.nextToken() == JsonToken.START_ARRAY && field.equals("files")) {
          rest.putArray(field);
          while (json.nextToken() != JsonToken.END_ARRAY) {
            allowed[0] = in.count() + MOST_VALUE_BYTES;
            files.add(FileJson.file(json.<JsonNode>readValueAsTree()));
          }
        } else {
          rest.set(field, json.<JsonNode>readValueAsTree());
        }
      }
      in.transferTo(OutputStream.nullOutputStream());
      if (!rest.path("files").isArray()) {
        throw ScanException.corrupt("the inventory has no list of files");
      }
      return inventory(files, rest);
    } catch (ScanException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new ScanException(
          ScanException.Kind.CORRUPT, "the inventory cannot be read: " + Text.reason(e), e);
    }
  }

  private static void check(long total, long allowed) throws ScanException {
    if (total > Math.min(MOST_BYTES, allowed)) {
      throw ScanException.overLimit("the inventory is over 64 MiB, or 4 MiB for one file");
    }
  }

  private static Inventory inventory(List<GpuFile> files, JsonNode json) {
    return new Inventory(
        files,
        map(json.path("env")),
        new Launch(
            Json.strings(json.path("entrypoint")),
            Json.strings(json.path("cmd")),
            json.path("workingDir").asText()),
        map(json.path("links")),
        Json.strings(json.path("libraryDirs")),
        json.path("conda").valueStream().map(FileJson::conda).toList());
  }

  private static Map<String, String> map(JsonNode object) {
    Map<String, String> map = new HashMap<>();
    object.forEachEntry((key, value) -> map.put(key, value.asText()));
    return map;
  }
}
