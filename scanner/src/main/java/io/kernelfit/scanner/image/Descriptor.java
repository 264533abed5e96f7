package io.kernelfit.scanner.image;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.scanner.io.Digest;
import io.kernelfit.scanner.io.Json;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.Text;

/** A pointer to a manifest or a blob. */
public record Descriptor(String mediaType, Digest digest, long size) {
  public static final String OCI_INDEX = "application/vnd.oci.image.index.v1+json";
  public static final String OCI_MANIFEST = "application/vnd.oci.image.manifest.v1+json";
  public static final String DOCKER_INDEX =
      "application/vnd.docker.distribution.manifest.list.v2+json";
  public static final String DOCKER_MANIFEST =
      "application/vnd.docker.distribution.manifest.v2+json";

  public static Descriptor of(String mediaType, byte[] content) {
    return new Descriptor(mediaType, Digest.of(content), content.length);
  }

  public static Descriptor read(JsonNode json) throws ScanException {
    String digest = json.path("digest").asText();
    JsonNode size = json.path("size");
    if (!Digest.isValid(digest) || !size.canConvertToLong() || size.asLong() < 0) {
      throw ScanException.corrupt(
          "a descriptor has no valid digest and size: " + Text.printable(json.toString(), 200));
    }
    return new Descriptor(json.path("mediaType").asText(), Digest.parse(digest), size.asLong());
  }

  public ObjectNode toJson() {
    return Json.MAPPER
        .createObjectNode()
        .put("mediaType", mediaType)
        .put("digest", digest.toString())
        .put("size", size);
  }
}
