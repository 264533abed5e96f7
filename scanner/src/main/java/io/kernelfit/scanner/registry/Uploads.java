package io.kernelfit.scanner.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.scanner.http.Http;
import io.kernelfit.scanner.http.Request;
import io.kernelfit.scanner.http.Response;
import io.kernelfit.scanner.image.Descriptor;
import io.kernelfit.scanner.io.Digest;
import io.kernelfit.scanner.io.Json;
import io.kernelfit.scanner.io.ScanException;
import java.net.URI;

/** Writes small blobs and referrers to a repository. */
public final class Uploads {
  private static final String OCTETS = "application/octet-stream";

  private final Endpoint endpoint;

  Uploads(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  public Descriptor blob(String mediaType, byte[] content) throws ScanException {
    Descriptor blob = Descriptor.of(mediaType, content);
    Request start = Request.of("POST", endpoint.uri("blobs/uploads/")).body(OCTETS, new byte[0]);
    URI place;
    try (Response started = endpoint.send(start).require()) {
      place = Http.resolve(started.uri(), started.header("Location"));
    }
    URI target = Request.withQuery(place, "digest", blob.digest().toString());
    endpoint.send(Request.of("PUT", target).body(OCTETS, content)).require().close();
    return blob;
  }

  /** Stores a manifest that has a subject, and lists it under the fallback tag where needed. */
  public Descriptor referrer(byte[] manifest, String artifactType, Digest subject)
      throws ScanException {
    Descriptor referrer = Descriptor.of(Descriptor.OCI_MANIFEST, manifest);
    try (Response stored = put(referrer.digest().toString(), referrer.mediaType(), manifest)) {
      if (!stored.header("OCI-Subject").isEmpty()) {
        return referrer;
      }
    }
    JsonNode found = Referrers.fallback(endpoint, subject).orElseGet(Uploads::emptyIndex);
    if (!(found instanceof ObjectNode index) || !index.path("manifests").isArray()) {
      throw ScanException.corrupt(
          "the tag " + Referrers.tag(subject) + " is taken by something that is not an index");
    }
    if (!index
        .path("manifests")
        .findValuesAsText("digest")
        .contains(referrer.digest().toString())) {
      index.withArrayProperty("manifests").add(referrer.toJson().put("artifactType", artifactType));
      put(Referrers.tag(subject), Descriptor.OCI_INDEX, Json.bytes(index)).close();
    }
    return referrer;
  }

  private static JsonNode emptyIndex() {
    ObjectNode index =
        Json.MAPPER
            .createObjectNode()
            .put("schemaVersion", 2)
            .put("mediaType", Descriptor.OCI_INDEX);
    index.putArray("manifests");
    return index;
  }

  private Response put(String reference, String mediaType, byte[] manifest) throws ScanException {
    URI uri = endpoint.uri("manifests/" + reference);
    return endpoint.send(Request.of("PUT", uri).body(mediaType, manifest)).require();
  }
}
