package io.kernelfit.scanner;

import static io.kernelfit.scanner.fixture.Scans.assertFails;
import static io.kernelfit.scanner.fixture.Scans.code;
import static io.kernelfit.scanner.fixture.Scans.config;
import static io.kernelfit.scanner.fixture.Scans.password;
import static io.kernelfit.scanner.fixture.Scans.scan;
import static io.kernelfit.scanner.io.ScanException.Kind.CORRUPT;
import static io.kernelfit.scanner.io.ScanException.Kind.DENIED;
import static io.kernelfit.scanner.io.ScanException.Kind.NOT_FOUND;
import static io.kernelfit.scanner.io.ScanException.Kind.UNREACHABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.kernelfit.scanner.auth.Credential;
import io.kernelfit.scanner.auth.Keychain;
import io.kernelfit.scanner.fixture.DockerRegistry;
import io.kernelfit.scanner.fixture.Samples;
import io.kernelfit.scanner.fixture.Server;
import io.kernelfit.scanner.fixture.Tar;
import io.kernelfit.scanner.image.ImageReference;
import io.kernelfit.scanner.image.Platform;
import io.kernelfit.scanner.image.ResolvedImage;
import io.kernelfit.scanner.io.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against Distribution's registry, with images that crane pushed and saved. */
class RealRegistryTest {
  private static final List<String> APP = List.of("/app/train sm_89", "/lib/k.fatbin sm_90");
  private static final Keychain ALICE = password("alice", "secret");

  @TempDir static Path directory;
  private static DockerRegistry open;

  @BeforeAll
  static void pushImages() throws IOException {
    open = new DockerRegistry(directory, "");
    Files.write(
        directory.resolve("1.tgz"),
        new Tar().file("app/train", Samples.program()).file("old", Samples.sm89()).gzip());
    byte[] upper = new Tar().file(".wh.old", "").file("lib/k.fatbin", Samples.sm90()).plain();
    Files.write(directory.resolve("2.tar"), upper);
    Files.write(directory.resolve("2.zst"), Zstd.compress(upper));
    Files.writeString(
        directory.resolve("htpasswd"),
        "alice:$2b$04$XD.NRhfc6ACvWh0QFhQyseoY/qLnzBMzOrPR3oiSMhEjKkdAGSTWe\n");
    crane(
        """
        crane append -f 1.tgz -f 2.tar -t $R/app:docker
        crane append --oci-empty-base -f 1.tgz -f 2.zst -t $R/app:oci
        crane mutate $R/app:oci --set-platform linux/amd64 -t $R/app:amd64
        crane append --oci-empty-base -f 2.tar -t $R/app:arm64
        crane mutate $R/app:arm64 --set-platform linux/arm64/v8
        crane index append -m $R/app:arm64 -m $R/app:amd64 -t $R/app:multi
        openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1
        """);
  }

  private static String crane(String script) throws IOException {
    return Samples.shell(directory, "R=" + open.host() + "\n" + script).strip();
  }

  private static DockerRegistry withPasswords() throws IOException {
    return new DockerRegistry(
        directory, "auth: {htpasswd: {realm: test, path: %s/htpasswd}}".formatted(directory));
  }

  @AfterAll
  static void stop() {
    open.close();
  }

  @Test
  void readsDockerAndOciImagesWithGzipAndZstdLayers() throws IOException {
    assertThat(code(scan(open.host() + "/app:docker"))).isEqualTo(APP);
    assertThat(code(scan(open.host() + "/app:oci"))).isEqualTo(APP);
  }

  @Test
  void eachPlatformOfAnIndexHasItsOwnInventory() throws IOException {
    try (ImageScanner scanner = new ImageScanner(config().build())) {
      ResolvedImage image =
          scanner.resolve(ImageReference.parse(open.host() + "/app:multi"), Keychain.ANONYMOUS);
      assertThat(image.digest()).hasToString(crane("crane digest $R/app:multi"));
      assertThat(image.platforms())
          .map(Platform::toString)
          .containsExactly("linux/arm64", "linux/amd64");
      assertThat(
              code(scanner.scan(image, image.select(Optional.empty()), Progress.NONE).inventory()))
          .isEqualTo(APP);
      assertThat(
              code(
                  scanner
                      .scan(
                          image,
                          image.select(Optional.of(Platform.parse("aarch64"))),
                          Progress.NONE)
                      .inventory()))
          .containsExactly("/lib/k.fatbin sm_90");
      assertFails(
          NOT_FOUND,
          "no image for linux/s390x",
          () -> image.select(Optional.of(Platform.parse("s390x"))));
    }
  }

  @Test
  void aMissingTagIsNotFoundInTheRegistrysWords() {
    assertFails(NOT_FOUND, "404 (MANIFEST_UNKNOWN", () -> scan(open.host() + "/app:nope"));
  }

  @Test
  void triesEachPasswordAndServesAKnownImageOnlyToThoseWhoMayReadIt() throws IOException {
    try (DockerRegistry registry = withPasswords();
        ImageScanner scanner = new ImageScanner(config().build())) {
      String image = registry.host() + "/app@" + crane("crane digest $R/app:oci");
      Keychain wrong = password("alice", "guess");
      assertThat(code(scan(scanner, image, Keychain.of(List.of(wrong, ALICE))).inventory()))
          .isEqualTo(APP);
      assertFails(
          DENIED, "no credentials were found", () -> scan(scanner, image, Keychain.ANONYMOUS));
      assertFails(DENIED, "401 (UNAUTHORIZED", () -> scan(scanner, image, wrong));
      assertFails(
          NOT_FOUND,
          "404",
          () -> scan(scanner, registry.host() + "/app:nope", Keychain.of(List.of(ALICE, wrong))));
    }
  }

  @Test
  void logsInAtATokenServiceWithAPasswordOrARefreshToken() throws IOException {
    try (Server tokens = new Server();
        DockerRegistry registry =
            new DockerRegistry(
                directory,
                "auth: {token: {realm: '%s/token', service: test, issuer: test, rootcertbundle: %s/cert.pem}}"
                    .formatted(tokens.url(), directory))) {
      tokens.on(
          "/token",
          exchange -> {
            Map<String, String> fields = Server.fields(exchange);
            boolean known =
                "refresh".equals(fields.get("refresh_token"))
                    || Server.header(exchange, "Authorization")
                        .equals(new Credential.Password("alice", "secret").basic());
            boolean asked = fields.get("scope").equals("repository:app:pull");
            String name = fields.containsKey("grant_type") ? "access_token" : "token";
            Server.reply(
                exchange,
                200,
                "{\"%s\": \"%s\"}"
                    .formatted(name, jwt(fields.get("service"), known && asked ? "pull" : "")));
          });
      String image = registry.host() + "/app:oci";
      assertThat(code(scan(config(), image, ALICE))).isEqualTo(APP);
      assertThat(tokens.requests).hasSize(1);
      assertThat(code(scan(config(), image, _ -> List.of(new Credential.IdentityToken("refresh")))))
          .isEqualTo(APP);
      assertFails(DENIED, "401", () -> scan(image));
    }
  }

  private static String jwt(String audience, String action)
      throws IOException, GeneralSecurityException {
    Base64.Encoder url = Base64.getUrlEncoder().withoutPadding();
    String header =
        "{\"typ\": \"JWT\", \"alg\": \"RS256\", \"x5c\": [\"" + pem("cert.pem") + "\"]}";
    String claims =
        """
        {"iss": "test", "aud": "%s", "exp": 9999999999,
         "access": [{"type": "repository", "name": "app", "actions": ["%s"]}]}
        """
            .formatted(audience, action);
    String signed =
        url.encodeToString(header.getBytes(UTF_8))
            + "."
            + url.encodeToString(claims.getBytes(UTF_8));
    Signature rsa = Signature.getInstance("SHA256withRSA");
    rsa.initSign(
        KeyFactory.getInstance("RSA")
            .generatePrivate(new PKCS8EncodedKeySpec(Base64.getDecoder().decode(pem("key.pem")))));
    rsa.update(signed.getBytes(UTF_8));
    return signed + "." + url.encodeToString(rsa.sign());
  }

  private static String pem(String file) throws IOException {
    return Files.readString(directory.resolve(file)).replaceAll("-----[A-Z ]+-----|\\s", "");
  }

  @Test
  void trustsAPrivateAuthorityOnlyWhenToldToAndOnlyForItsHost() throws IOException {
    try (DockerRegistry registry =
        new DockerRegistry(
            directory,
            "  tls: {certificate: %1$s/cert.pem, key: %1$s/key.pem}".formatted(directory))) {
      String image = registry.host() + "/app:oci";
      assertFails(UNREACHABLE, "give its CA in the CA bundle", () -> scan(image));
      ScannerConfig.Builder trusting = config().caBundle(directory.resolve("cert.pem"));
      assertThat(code(scan(trusting, image, Keychain.ANONYMOUS))).isEqualTo(APP);
      assertFails(
          UNREACHABLE,
          "TLS",
          () -> scan(trusting, image.replace("127.0.0.1", "localhost"), Keychain.ANONYMOUS));
    }
  }

  @Test
  void aPublishedRecordIsUsedOnlyByThoseWhoTrustTheRegistry() throws IOException {
    crane("crane copy $R/app:multi $R/published:1");
    try (DockerRegistry registry = withPasswords();
        ImageScanner pipeline = new ImageScanner(config().build());
        ImageScanner cluster =
            new ImageScanner(config().trustedRegistries(List.of(registry.host())).build())) {
      String image = registry.host() + "/published:1";
      ImageReference reference = ImageReference.parse(image);
      List<Publication> published =
          pipeline.publish(reference, ALICE, Optional.empty(), Progress.NONE);
      assertThat(published)
          .hasSize(2)
          .isEqualTo(pipeline.publish(reference, ALICE, Optional.empty(), Progress.NONE));
      String index =
          crane("crane manifest $R/published:sha256-" + published.getLast().subject().hex());
      assertThat(index).containsOnlyOnce(published.getLast().record().toString());

      Scan trusted = scan(cluster, image, ALICE);
      Scan scanned = scan(pipeline, image, ALICE);
      assertThat(trusted.published()).isTrue();
      assertThat(scanned.published()).isFalse();
      assertThat(trusted.inventory()).isEqualTo(scanned.inventory());
      assertThat(scan(cluster, registry.host() + "/app:docker", ALICE).published()).isFalse();
    }
  }

  @Test
  void readsSavedImagesWithOrWithoutTheirPrefix() throws IOException {
    crane(
        """
        crane pull $R/app:docker saved.tar; gzip -k saved.tar
        crane pull --format oci $R/app:multi layout; tar -C layout -cf layout.tar .
        crane pull --format oci --annotate-ref $R/app:oci $R/app:arm64 two
        crane pull $R/app:docker $R/app:arm64 two.tar
        crane export $R/app:docker rootfs.tar; mkdir rootfs; tar -C rootfs -xf rootfs.tar
        """);
    for (String source :
        List.of(
            "docker-archive:%s/saved.tar",
            "docker-archive:%s/saved.tar.gz",
            "%s/saved.tar",
            "docker-archive:%s/two.tar:app:docker",
            "oci:%s/layout",
            "%s/layout",
            "oci:%s/layout.tar",
            "oci:%s/two:oci",
            "%s/rootfs.tar",
            "%s/rootfs")) {
      assertThat(code(scan(source.formatted(directory)))).as(source).isEqualTo(APP);
    }
    assertFails(NOT_FOUND, "several images; add :TAG", () -> scan("oci:" + directory + "/two"));
    assertFails(NOT_FOUND, "no such image", () -> scan("oci:" + directory + "/two:nope"));
    assertFails(NOT_FOUND, "no such file", () -> scan("oci:" + directory + "/missing:1"));
    crane(
        "head -c 20000 saved.tar >cut.tar; for blob in $(find layout/blobs -size +100k); do cp 2.tar $blob; done");
    assertFails(CORRUPT, "truncated", () -> scan("docker-archive:" + directory + "/cut.tar"));
    assertFails(CORRUPT, "declared size", () -> scan("oci:" + directory + "/layout"));
  }
}
