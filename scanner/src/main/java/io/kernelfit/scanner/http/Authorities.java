package io.kernelfit.scanner.http;

import io.kernelfit.scanner.io.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Certificate authorities. */
public final class Authorities {
  private static final Pattern PEM = Pattern.compile("-----BEGIN CERTIFICATE-----([^-]*)-----END");

  private Authorities() {}

  /** The certificates of a PEM file, which may have other text between them. */
  public static List<X509Certificate> read(Path bundle) {
    List<X509Certificate> certificates = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (Matcher pem = PEM.matcher(Text.decode(Files.readAllBytes(bundle))); pem.find(); ) {
        byte[] der = Base64.getMimeDecoder().decode(pem.group(1));
        certificates.add(
            (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(der)));
      }
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException("cannot read the CA bundle " + bundle + ": " + e, e);
    }
    if (certificates.isEmpty()) {
      throw new IllegalArgumentException("the CA bundle " + bundle + " has no PEM certificate");
    }
    return List.copyOf(certificates);
  }

  /** Trusts these and the JDK's. */
  static SSLContext context(List<X509Certificate> extra) throws IOException {
    try {
      if (extra.isEmpty()) {
        return SSLContext.getDefault();
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init((KeyStore) null);
      List<X509Certificate> all = new ArrayList<>(extra);
      all.addAll(List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (int i = 0; i < all.size(); i++) {
        store.setCertificateEntry("ca" + i, all.get(i));
      }
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException("TLS cannot be set up", e);
    }
  }
}
