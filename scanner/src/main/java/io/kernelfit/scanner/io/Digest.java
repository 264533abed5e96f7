package io.kernelfit.scanner.io;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** A content address, such as {@code sha256:} and 64 hex digits. */
public record Digest(String algorithm, String hex) {
  private static final Pattern FORM = Pattern.compile("sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}");

  public Digest {
    if (!isValid(algorithm + ":" + hex)) {
      throw new IllegalArgumentException(
          "'%s' is not a digest: sha256: and 64 lower-case hex digits"
              .formatted(Text.printable(algorithm + ":" + hex, 140)));
    }
  }

  public static boolean isValid(String text) {
    return FORM.matcher(text).matches();
  }

  public static Digest parse(String text) {
    int colon = text.indexOf(':');
    return new Digest(text.substring(0, Math.max(colon, 0)), text.substring(colon + 1));
  }

  public static Digest of(byte[] content) {
    return new Digest("sha256", HexFormat.of().formatHex(hasher("sha256").digest(content)));
  }

  public static Digest of(String content) {
    return of(content.getBytes(StandardCharsets.UTF_8));
  }

  MessageDigest hasher() {
    return hasher(algorithm);
  }

  private static MessageDigest hasher(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm.equals("sha256") ? "SHA-256" : "SHA-512");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Fails unless this is the digest of {@code content}. */
  public void verify(byte[] content) throws ScanException {
    verifyHash(hasher().digest(content));
  }

  void verifyHash(byte[] hash) throws ScanException {
    String actual = HexFormat.of().formatHex(hash);
    if (!actual.equals(hex)) {
      throw ScanException.corrupt(
          "digest mismatch: expected %s, but the content is %s:%s"
              .formatted(this, algorithm, actual));
    }
  }

  /** The first twelve digits, as container tools show them. */
  public String brief() {
    return algorithm + ":" + hex.substring(0, 12);
  }

  @Override
  public String toString() {
    return algorithm + ":" + hex;
  }
}
