package io.kernelfit.scanner.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.kernelfit.scanner.http.Http;
import io.kernelfit.scanner.http.Request;
import io.kernelfit.scanner.http.Response;
import io.kernelfit.scanner.image.Descriptor;
import io.kernelfit.scanner.io.Digest;
import io.kernelfit.scanner.io.ScanException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists what refers to a manifest: by the referrers API, or by the tag that stands in for it. */
final class Referrers {
  private static final Pattern NEXT = Pattern.compile("<([^>]+)>\\s*;\\s*rel=\"?next");
  private static final int PAGES = 16;

  private Referrers() {}

  static List<Descriptor> list(Endpoint endpoint, Digest subject, String artifactType)
      throws ScanException {
    List<Descriptor> found = new ArrayList<>();
    URI page =
        Request.withQuery(endpoint.uri("referrers/" + subject), "artifactType", artifactType);
    for (int pages = 0; pages < PAGES; pages++) {
      try (Response response = endpoint.send(Request.of("GET", page))) {
        Matcher next = NEXT.matcher(response.header("Link"));
        add(response.json(), artifactType, found);
        if (!next.find()) {
          break;
        }
        page = Http.resolve(page, next.group(1));
      } catch (ScanException e) {
        if (e.kind() == ScanException.Kind.UNREACHABLE) {
          throw e;
        }
        break;
      }
    }
    Optional<JsonNode> index = found.isEmpty() ? fallback(endpoint, subject) : Optional.empty();
    if (index.isPresent()) {
      add(index.get(), artifactType, found);
    }
    return found;
  }

  private static void add(JsonNode index, String artifactType, List<Descriptor> found)
      throws ScanException {
    for (JsonNode entry : index.path("manifests")) {
      if (entry.path("artifactType").asText().equals(artifactType)) {
        found.add(Descriptor.read(entry));
      }
    }
  }

  static String tag(Digest subject) {
    return subject.algorithm() + "-" + subject.hex().substring(0, 64);
  }

  static Optional<JsonNode> fallback(Endpoint endpoint, Digest subject) throws ScanException {
    try {
      return Optional.of(
          endpoint.send(Repository.manifestRequest(endpoint, "GET", tag(subject))).json());
    } catch (ScanException e) {
      if (e.kind() == ScanException.Kind.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
