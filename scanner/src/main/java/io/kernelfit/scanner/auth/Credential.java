package io.kernelfit.scanner.auth;

import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** What a registry or its token service is shown. The string forms leave the secret out. */
public sealed interface Credential {

  /** A user's name and password. */
  record Password(String username, String password) implements Credential {

    /** The value of an Authorization header. */
    public String basic() {
      byte[] pair = (username + ":" + password).getBytes(StandardCharsets.UTF_8);
      return "Basic " + Base64.getEncoder().encodeToString(pair);
    }

    @Override
    public String toString() {
      return "the password of " + username;
    }
  }

  /** An OAuth refresh token, which the token service exchanges. */
  record IdentityToken(String token) implements Credential {
    @Override
    public String toString() {
      return "an identity token";
    }
  }

  /** A bearer token for the registry itself. */
  record RegistryToken(String token) implements Credential {
    @Override
    public String toString() {
      return "a registry token";
    }
  }
}
