package io.kernelfit.scanner.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kernelfit.scanner.io.Digest;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs a request with AWS Signature Version 4, which is all that is needed of the large SDK. */
record AwsKeys(String id, String secret, String sessionToken) {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

  /** The headers to send, for a URI without a query and header names in lower case. */
  Map<String, String> sign(
      String method,
      URI uri,
      Map<String, String> headers,
      String body,
      String region,
      String service,
      Instant now) {
    String stamp = STAMP.format(now);
    Map<String, String> signed = new TreeMap<>(headers);
    signed.put("host", uri.getRawAuthority());
    signed.put("x-amz-date", stamp);
    if (!sessionToken.isEmpty()) {
      signed.put("x-amz-security-token", sessionToken);
    }
    String names = String.join(";", signed.keySet());
    StringBuilder canonical = new StringBuilder(method + "\n" + uri.getRawPath() + "\n\n");
    signed.forEach((name, value) -> canonical.append(name + ":" + value + "\n"));
    canonical.append("\n" + names + "\n" + Digest.of(body).hex());
    String scope = String.join("/", stamp.substring(0, 8), region, service, "aws4_request");
    byte[] key = ("AWS4" + secret).getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = hmac(key, part);
    }
    String text =
        String.join("\n", "AWS4-HMAC-SHA256", stamp, scope, Digest.of(canonical.toString()).hex());
    signed.put(
        "authorization",
        "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s"
            .formatted(id, scope, names, HexFormat.of().formatHex(hmac(key, text))));
    return signed;
  }

  private static byte[] hmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String toString() {
    return "the AWS key " + id;
  }
}
