package io.kernelfit.scanner.auth;

import static io.kernelfit.scanner.fixture.Scans.assertFails;
import static io.kernelfit.scanner.io.ScanException.Kind.CORRUPT;
import static io.kernelfit.scanner.io.ScanException.Kind.DENIED;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kernelfit.scanner.image.ImageReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeychainsTest {
  private static final Credential ALICE = new Credential.Password("alice", "a:b");
  private static final ImageReference IMAGE = ImageReference.parse("r.example/team/app");

  private static List<Credential> credentials(String secret, ImageReference image)
      throws IOException {
    return PullSecret.parse(secret.getBytes(UTF_8)).credentials(image);
  }

  @ParameterizedTest
  @CsvSource({
    "r.example, r.example/app, true",
    "https://r.example/v2/, r.example/app, true",
    "https://index.docker.io/v1/, ubuntu, true",
    "*.example, r.example/app, true",
    "app*.k8s.example, app1.k8s.example/app, true",
    "r.example/team, r.example/team/app, true",
    "r.example:5000, r.example:5000/app, true",
    "*.example, a.r.example/app, false",
    "r.example, r.example:5000/app, false",
    "r.example, r.example.org/app, false",
    "r.example/team, r.example/other/app, false"
  })
  void matchesAsTheKubeletDoes(String key, String image, boolean matches) throws IOException {
    String secret = "{\"auths\": {\"" + key + "\": {\"auth\": \"YWxpY2U6YTpi\"}}}";
    assertThat(credentials(secret, ImageReference.parse(image)))
        .isEqualTo(matches ? List.of(ALICE) : List.of());
  }

  @Test
  void theMostSpecificEntryComesFirstInTheOldFormatToo() throws IOException {
    String dockercfg =
        "{\"*.example\": {\"Username\": \"c\"}, \"r.example\": {\"username\": \"b\"}, \"r.example/team\": {\"username\": \"a\"}}";
    assertThat(credentials(dockercfg, IMAGE))
        .map(found -> ((Credential.Password) found).username())
        .containsExactly("a", "b", "c");
  }

  @Test
  void readsASecretAsPeopleMakeIt() throws IOException {
    String echoed = "{\r\n\"auths\": {\"r.example\": {\"auth\": \"YWxpY2U6\\nYTpiCg\"}}}\r\n";
    assertThat(credentials("\uFEFF" + echoed, IMAGE)).containsExactly(ALICE);
    assertThat(PullSecret.parse(echoed.getBytes(UTF_16)).credentials(IMAGE)).containsExactly(ALICE);
  }

  @Test
  void anErrorNeverShowsTheSecret() {
    assertThatThrownBy(() -> credentials("{\"password\": hunter2}", IMAGE))
        .hasMessageContaining("line 1")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
    assertFails(
        CORRUPT,
        "not the base64 of user:password",
        () -> credentials("{\"r.example\": {\"auth\": \"!\"}}", IMAGE));
    assertThat(ALICE.toString()).doesNotContain("a:b");
  }

  @Test
  void asksTheHelperThatDockersConfigNamesButNeverOneThatASecretNames(@TempDir Path home)
      throws IOException {
    String config =
        "{\"credsStore\": \"absent\", \"credHelpers\": {\"r.example\": \"test\", \"new.example\": \"test\"}}";
    Files.writeString(home.resolve("config.json"), config);
    Path helper =
        Files.writeString(
            home.resolve("docker-credential-test"),
            """
            #!/bin/sh
            read server
            [ "$1 $server" = "get r.example" ] || { echo credentials not found in native keychain; exit 1; }
            echo '{"Username": "<token>", "Secret": "refresh"}'
            """);
    assertThat(helper.toFile().setExecutable(true)).isTrue();
    Keychain docker =
        DockerConfig.fromEnvironment(
            Map.of("DOCKER_CONFIG", home.toString(), "PATH", home.toString()));
    assertThat(docker.credentials(IMAGE)).containsExactly(new Credential.IdentityToken("refresh"));
    assertThat(docker.credentials(ImageReference.parse("new.example/app"))).isEmpty();
    assertFails(
        DENIED,
        "docker-credential-absent is not on PATH",
        () -> docker.credentials(ImageReference.parse("x.example/app")));
    assertThat(credentials(config, IMAGE)).isEmpty();
  }
}
