package io.kernelfit.scanner.registry;

import io.kernelfit.scanner.image.ImageReference;
import java.util.List;
import java.util.Map;

/**
 * What the admin says about registries. Patterns are those of {@link ImageReference#matches}.
 *
 * @param allowed the patterns of images that may be read; all if empty
 * @param plainHttp hosts, with their port, that may speak plain HTTP beside loopback
 * @param mirrors for a registry, {@code [SCHEME://]HOST[/PREFIX]} of each mirror to try before it
 * @param trusted the patterns of images whose published inventories are believed
 */
public record RegistryPolicy(
    List<String> allowed,
    List<String> plainHttp,
    Map<String, List<String>> mirrors,
    List<String> trusted) {

  public boolean allows(ImageReference image) {
    return allowed.isEmpty() || allowed.stream().anyMatch(image::matches);
  }

  public boolean trusts(ImageReference image) {
    return trusted.stream().anyMatch(image::matches);
  }

  /** The same repository in a mirror. */
  public static ImageReference inMirror(String mirror, String repository) {
    String place = mirror.strip().replaceFirst("^https?://", "").replaceFirst("/+$", "");
    int slash = place.indexOf('/');
    String host = slash < 0 ? place : place.substring(0, slash);
    String prefix = slash < 0 ? "" : place.substring(slash).replaceFirst("^/v2(/|$)|^/", "");
    // The port makes a one-word host parse as a host.
    ImageReference checked =
        ImageReference.parse(
            host
                + (host.matches(".*:[0-9]+") ? "/" : ":1/")
                + (prefix.isEmpty() ? "" : prefix + "/")
                + repository);
    return new ImageReference(ImageReference.canonicalHost(host), checked.repository(), "", null);
  }
}
