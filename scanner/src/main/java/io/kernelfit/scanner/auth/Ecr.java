package io.kernelfit.scanner.auth;

import com.fasterxml.jackson.databind.JsonNode;
import io.kernelfit.scanner.http.Http;
import io.kernelfit.scanner.http.Request;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.Text;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Amazon: keys from the environment, a service account's role or EKS Pod Identity buy a token. */
record Ecr(Map<String, String> env, Http http, Http direct) implements Cloud {
  private static final Pattern HOST =
      Pattern.compile(
          "[0-9]{12}\\.dkr[.-]ecr(?:-fips)?\\.([a-z]{2}(?:-[a-z]+){1,2}-[0-9]{1,2})"
              + "\\.(?:amazonaws\\.com(?:\\.cn)?|on\\.aws)");
  private static final String KEY = "AWS_ACCESS_KEY_ID";
  private static final String ROLE_TOKEN = "AWS_WEB_IDENTITY_TOKEN_FILE";
  private static final String POD_IDENTITY = "AWS_CONTAINER_CREDENTIALS_FULL_URI";

  @Override
  public boolean serves(String registry) {
    return HOST.matcher(registry).matches()
        && Stream.of(KEY, ROLE_TOKEN, POD_IDENTITY).anyMatch(name -> !variable(name).isEmpty());
  }

  @Override
  public Lease login(String registry) throws ScanException {
    String region = HOST.matcher(registry).replaceFirst("$1");
    URI uri = endpoint("ECR", "api.ecr", region);
    Map<String, String> headers =
        Map.of(
            "content-type", "application/x-amz-json-1.1",
            "x-amz-target", "AmazonEC2ContainerRegistry_V20150921.GetAuthorizationToken");
    Request request =
        Request.of("POST", uri)
            .body("application/x-amz-json-1.1", "{}".getBytes(StandardCharsets.UTF_8));
    for (Map.Entry<String, String> header :
        keys(region).sign("POST", uri, headers, "{}", region, "ecr", Instant.now()).entrySet()) {
      request = request.header(header.getKey(), header.getValue());
    }
    JsonNode data = http.send(request).json().path("authorizationData").path(0);
    String token = Cloud.required(data.path("authorizationToken").asText(), "authorization token");
    return new Lease(
        PullSecret.decode(token, registry), Instant.ofEpochSecond(data.path("expiresAt").asLong()));
  }

  private AwsKeys keys(String region) throws ScanException {
    if (!variable(KEY).isEmpty()) {
      return new AwsKeys(
          variable(KEY), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN"));
    }
    if (!variable(ROLE_TOKEN).isEmpty()) {
      return assumeRole(variable("AWS_REGION").isEmpty() ? region : variable("AWS_REGION"));
    }
    String file = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    String token =
        file.isEmpty() ? variable("AWS_CONTAINER_AUTHORIZATION_TOKEN") : Cloud.token(file);
    Request request = Request.of("GET", URI.create(variable(POD_IDENTITY)));
    JsonNode keys = direct.send(request.header("Authorization", token)).json();
    return new AwsKeys(
        Cloud.required(keys.path("AccessKeyId").asText(), "access key"),
        keys.path("SecretAccessKey").asText(),
        keys.path("Token").asText());
  }

  private AwsKeys assumeRole(String region) throws ScanException {
    Request request =
        Request.form(
            endpoint("STS", "sts", region),
            "Action",
            "AssumeRoleWithWebIdentity",
            "Version",
            "2011-06-15",
            "RoleArn",
            variable("AWS_ROLE_ARN"),
            "RoleSessionName",
            "kernelfit",
            "WebIdentityToken",
            Cloud.token(variable(ROLE_TOKEN)));
    try (var response = http.send(request).require()) {
      String xml = Text.decode(response.bytes());
      return new AwsKeys(
          element(xml, "AccessKeyId"),
          element(xml, "SecretAccessKey"),
          element(xml, "SessionToken"));
    }
  }

  /** The values are base64, so they need no XML parser. */
  private static String element(String xml, String name) throws ScanException {
    Matcher value = Pattern.compile("<" + name + ">([^<]*)<").matcher(xml);
    return Cloud.required(value.find() ? value.group(1).strip() : "", name);
  }

  private URI endpoint(String service, String prefix, String region) {
    String usual =
        "https://%s.%s.amazonaws.com%s"
            .formatted(prefix, region, region.startsWith("cn-") ? ".cn" : "");
    String url =
        env.getOrDefault(
            "AWS_ENDPOINT_URL_" + service, env.getOrDefault("AWS_ENDPOINT_URL", usual));
    return URI.create(url.replaceFirst("/*$", "/"));
  }

  private String variable(String name) {
    return env.getOrDefault(name, "").strip();
  }
}
