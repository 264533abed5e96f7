package io.kernelfit.scanner.image;

import com.fasterxml.jackson.databind.JsonNode;
import io.kernelfit.scanner.io.Json;
import io.kernelfit.scanner.io.ScanException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.Stream;

/** Images in the OCI layout: an index.json, and blobs under their digests. */
public final class OciLayout implements ImageStore {
  private final Folder folder;
  private final byte[] index;
  private final Descriptor root;

  private OciLayout(Folder folder) throws IOException {
    this.folder = folder;
    index = folder.read("index.json");
    root = Descriptor.of(Descriptor.OCI_INDEX, index);
  }

  public static boolean isIn(Folder folder) {
    return folder.has("oci-layout") && folder.has("index.json");
  }

  /** An empty {@code tag} picks the layout's only image. */
  public static ResolvedImage resolve(String name, Folder folder, String tag) throws IOException {
    if (!folder.has("index.json")) {
      throw new ScanException(ScanException.Kind.NOT_FOUND, "not an OCI layout: no index.json");
    }
    OciLayout layout = new OciLayout(folder);
    List<JsonNode> all =
        Json.parse(layout.index, "index.json")
            .path("manifests")
            .valueStream()
            .filter(ResolvedImage::isImage)
            .toList();
    List<JsonNode> chosen = all.stream().filter(one -> tag.isEmpty() || isNamed(one, tag)).toList();
    if (chosen.stream().map(entry -> entry.path("digest")).distinct().count() == 1) {
      return ResolvedImage.of(name, Descriptor.read(chosen.getFirst()), layout);
    }
    List<String> tags = all.stream().flatMap(OciLayout::names).distinct().toList();
    long platforms = chosen.stream().map(entry -> entry.path("platform")).distinct().count();
    if (chosen.size() == all.size() && platforms == all.size() && platforms > 1) {
      return ResolvedImage.of(name, layout.root, layout);
    }
    throw new ScanException(
        ScanException.Kind.NOT_FOUND,
        (chosen.isEmpty() ? "no such image" : "several images; add :TAG or @DIGEST to pick one")
            + "; the layout has "
            + (tags.isEmpty() ? all.stream().map(e -> e.path("digest").asText()).toList() : tags));
  }

  private static boolean isNamed(JsonNode entry, String tag) {
    return entry.path("digest").asText().equals(tag)
        || names(entry).anyMatch(name -> name.equals(tag) || name.endsWith(":" + tag));
  }

  private static Stream<String> names(JsonNode entry) {
    return Stream.of("org.opencontainers.image.ref.name", "io.containerd.image.name")
        .map(key -> entry.path("annotations").path(key).asText())
        .filter(name -> !name.isEmpty());
  }

  @Override
  public byte[] manifest(Descriptor manifest) throws IOException {
    return manifest.equals(root) ? index : document(manifest);
  }

  @Override
  public InputStream open(Descriptor blob) throws IOException {
    String name = "blobs/" + blob.digest().algorithm() + "/" + blob.digest().hex();
    if (!folder.has(name)) {
      throw ScanException.corrupt("the layout lacks " + name);
    }
    return folder.open(name);
  }
}
