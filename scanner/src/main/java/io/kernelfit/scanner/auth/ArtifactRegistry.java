package io.kernelfit.scanner.auth;

import com.fasterxml.jackson.databind.JsonNode;
import io.kernelfit.scanner.http.Http;
import io.kernelfit.scanner.http.Request;
import io.kernelfit.scanner.io.ScanException;
import java.net.URI;
import java.time.Instant;
import java.util.Map;

/** Google's registries take the access token that GKE's metadata server gives a pod. */
record ArtifactRegistry(Map<String, String> env, Http direct) implements Cloud {

  @Override
  public boolean serves(String registry) {
    return registry.matches("([a-z0-9-]+\\.)?gcr\\.io|[a-z0-9-]+-docker\\.pkg\\.dev");
  }

  @Override
  public Lease login(String registry) throws ScanException {
    String server = env.getOrDefault("GCE_METADATA_HOST", "metadata.google.internal");
    URI uri =
        URI.create(
            "http://" + server + "/computeMetadata/v1/instance/service-accounts/default/token");
    JsonNode answer =
        direct.send(Request.of("GET", uri).header("Metadata-Flavor", "Google")).json();
    String token = Cloud.required(answer.path("access_token").asText(), "access token");
    return new Lease(
        new Credential.Password("oauth2accesstoken", token),
        Instant.now().plusSeconds(answer.path("expires_in").asInt()));
  }
}
