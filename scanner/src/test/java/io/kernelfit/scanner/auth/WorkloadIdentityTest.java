package io.kernelfit.scanner.auth;

import static io.kernelfit.scanner.fixture.Scans.assertFails;
import static io.kernelfit.scanner.fixture.Server.fields;
import static io.kernelfit.scanner.fixture.Server.header;
import static io.kernelfit.scanner.fixture.Server.reply;
import static io.kernelfit.scanner.io.ScanException.Kind.DENIED;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.scanner.fixture.Scans;
import io.kernelfit.scanner.fixture.Server;
import io.kernelfit.scanner.image.ImageReference;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a stand-in for each cloud's token service, on loopback. */
class WorkloadIdentityTest {
  private static final ImageReference ECR =
      ImageReference.parse("123456789012.dkr.ecr.eu-west-1.amazonaws.com/app");
  private static final ImageReference GOOGLE =
      ImageReference.parse("europe-docker.pkg.dev/p/r/app");

  @AutoClose private final Server cloud = new Server();
  private final Map<String, String> env = new HashMap<>();
  private String tokenFile;

  WorkloadIdentityTest() throws IOException {}

  @BeforeEach
  void pointEveryCloudAtTheStandIn(@TempDir Path directory) throws IOException {
    tokenFile = Files.writeString(directory.resolve("token"), "projected\n").toString();
    env.put("AWS_ENDPOINT_URL_STS", cloud.url() + "/sts");
    env.put("AWS_ENDPOINT_URL_ECR", cloud.url() + "/ecr");
    env.put("GCE_METADATA_HOST", cloud.host());
    env.put("AZURE_AUTHORITY_HOST", cloud.url() + "/");
    cloud.on(
        "POST /ecr/ AWS4-HMAC-SHA256 Credential=KEY/[0-9]{8}/eu-west-1/ecr/aws4_request",
        exchange -> {
          if (header(exchange, "X-Amz-Security-Token").equals("session")
              && header(exchange, "X-Amz-Target").endsWith(".GetAuthorizationToken")) {
            reply(
                exchange,
                200,
                "{\"authorizationData\": [{\"authorizationToken\": \"QVdTOnB3\", \"expiresAt\": 9.9E9}]}");
          }
        });
  }

  private Keychain identity() {
    return new WorkloadIdentity(
        env, Scans.config().build().network(), _ -> URI.create(cloud.url()));
  }

  @Test
  void aServiceAccountsRoleBuysAnEcrPasswordOnce() throws IOException {
    env.putAll(Map.of("AWS_ROLE_ARN", "arn:role", "AWS_WEB_IDENTITY_TOKEN_FILE", tokenFile));
    cloud.on(
        "POST /sts/",
        exchange -> {
          assertThat(fields(exchange))
              .containsEntry("WebIdentityToken", "projected")
              .containsEntry("RoleArn", "arn:role");
          reply(
              exchange,
              200,
              "<r><AccessKeyId>KEY</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>session</SessionToken></r>");
        });
    Keychain identity = identity();
    assertThat(identity.credentials(ECR))
        .containsExactly(new Credential.Password("AWS", "pw"))
        .isEqualTo(identity.credentials(ECR));
    assertThat(cloud.requests).hasSize(2);
  }

  @Test
  void podIdentityBuysAnEcrPassword() throws IOException {
    env.putAll(
        Map.of(
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
            cloud.url() + "/v1/credentials",
            "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
            tokenFile));
    cloud.on(
        "GET /v1/credentials projected",
        exchange ->
            reply(
                exchange,
                200,
                "{\"AccessKeyId\": \"KEY\", \"SecretAccessKey\": \"s\", \"Token\": \"session\"}"));
    assertThat(identity().credentials(ECR)).containsExactly(new Credential.Password("AWS", "pw"));
  }

  @Test
  void signsAsTheGetVanillaCaseOfAmazonsTestSuite() {
    Map<String, String> headers =
        new AwsKeys("AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", "")
            .sign(
                "GET",
                URI.create("https://example.amazonaws.com/"),
                Map.of(),
                "",
                "us-east-1",
                "service",
                Instant.parse("2015-08-30T12:36:00Z"));
    assertThat(headers.get("authorization"))
        .endsWith("Signature=5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31");
  }

  @Test
  void googlesTokenIsFetchedAgainBeforeItExpires() throws IOException {
    cloud.on(
        "GET /computeMetadata/v1/instance/service-accounts/default/token",
        exchange ->
            reply(
                exchange,
                header(exchange, "Metadata-Flavor").equals("Google") ? 200 : 403,
                "{\"access_token\": \"t" + cloud.requests.size() + "\", \"expires_in\": 60}"));
    Keychain identity = identity();
    assertThat(identity.credentials(GOOGLE))
        .containsExactly(new Credential.Password("oauth2accesstoken", "t1"));
    assertThat(identity.credentials(GOOGLE))
        .containsExactly(new Credential.Password("oauth2accesstoken", "t2"));
  }

  @Test
  void aFederatedTokenBuysAnAcrPassword() throws IOException {
    env.putAll(
        Map.of(
            "AZURE_FEDERATED_TOKEN_FILE",
            tokenFile,
            "AZURE_TENANT_ID",
            "tenant",
            "AZURE_CLIENT_ID",
            "client"));
    cloud.on(
        "POST /tenant/oauth2/v2.0/token",
        exchange -> {
          assertThat(fields(exchange))
              .containsEntry("client_assertion", "projected")
              .containsEntry("client_id", "client");
          reply(exchange, 200, "{\"access_token\": \"entra\", \"expires_in\": 3599}");
        });
    cloud.on(
        "POST /oauth2/exchange",
        exchange -> {
          assertThat(fields(exchange))
              .containsEntry("access_token", "entra")
              .containsEntry("service", "team.azurecr.io");
          reply(exchange, 200, "{\"refresh_token\": \"acr\"}");
        });
    assertThat(identity().credentials(ImageReference.parse("team.azurecr.io/app")))
        .containsExactly(new Credential.Password("00000000-0000-0000-0000-000000000000", "acr"));
  }

  @Test
  void aRefusalIsReportedAndNotAskedAgainAtOnce() {
    cloud.on("/computeMetadata", exchange -> reply(exchange, 403, ""));
    Keychain identity = identity();
    assertFails(DENIED, "workload identity", () -> identity.credentials(GOOGLE));
    assertFails(DENIED, "403", () -> identity.credentials(GOOGLE));
    assertThat(cloud.requests).hasSize(1);
  }

  @Test
  void hostsThatOnlyLookLikeACloudsGetNothing() throws IOException {
    env.putAll(Map.of("AWS_ACCESS_KEY_ID", "KEY", "AZURE_FEDERATED_TOKEN_FILE", tokenFile));
    for (String host :
        List.of(
            "gcr.io.example",
            "xgcr.io",
            "gcr.io:8443",
            "a.azurecr.io.example",
            ECR.registry() + ".example")) {
      assertThat(identity().credentials(ImageReference.parse(host + "/app"))).isEmpty();
    }
    assertThat(cloud.requests).isEmpty();
  }
}
