package io.kernelfit.scanner.http;

import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An HTTP request. Its string form leaves out the query and the headers, which hold secrets. */
public final class Request {
  final String method;
  final URI uri;
  final Map<String, String> headers;
  final byte @Nullable [] body;

  private Request(String method, URI uri, Map<String, String> headers, byte @Nullable [] body) {
    this.method = method;
    this.uri = uri;
    this.headers = headers;
    this.body = body;
  }

  public static Request of(String method, URI uri) {
    return new Request(method, uri, Map.of(), null);
  }

  /** A POST of names and values, given in turn. */
  public static Request form(URI uri, String... fields) {
    return of("POST", uri)
        .body("application/x-www-form-urlencoded", encode(fields).getBytes(StandardCharsets.UTF_8));
  }

  /** The URI with more names and values, given in turn, in its query. */
  public static URI withQuery(URI uri, String... fields) {
    String base = uri.toString().replaceFirst("#.*", "");
    return URI.create(base + (uri.getRawQuery() == null ? "?" : "&") + encode(fields));
  }

  private static String encode(String... fields) {
    StringJoiner query = new StringJoiner("&");
    for (int i = 0; i < fields.length; i += 2) {
      if (!fields[i + 1].isEmpty()) {
        query.add(fields[i] + "=" + URLEncoder.encode(fields[i + 1], StandardCharsets.UTF_8));
      }
    }
    return query.toString();
  }

  /** Sets a header, or removes it if the value is empty. */
  public Request header(String name, String value) {
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(headers);
    changed.compute(name, (_, _) -> value.isEmpty() ? null : value.replaceAll("\\p{Cntrl}", ""));
    return new Request(method, uri, changed, body);
  }

  public Request body(String contentType, byte[] content) {
    return new Request(method, uri, headers, content).header("Content-Type", contentType);
  }

  public URI uri() {
    return uri;
  }

  Request to(URI other) {
    return new Request(method, other, headers, body);
  }

  /** The scheme, host and port, in one spelling. */
  public static String origin(URI uri) {
    return (uri.getScheme() + "://" + uri.getHost() + ":" + port(uri)).toLowerCase(Locale.ROOT);
  }

  static int port(URI uri) {
    return uri.getPort() >= 0
        ? uri.getPort()
        : "https".equalsIgnoreCase(uri.getScheme()) ? 443 : 80;
  }

  @Override
  public String toString() {
    return method + " " + origin(uri) + uri.getRawPath();
  }
}
