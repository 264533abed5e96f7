package io.kernelfit.scanner.image;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.scanner.io.Digest;
import io.kernelfit.scanner.io.Json;
import io.kernelfit.scanner.io.ScanException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@code docker save} writes. It has no manifest, so one is made from its manifest.json. */
public final class DockerArchive implements ImageStore {
  private final Folder folder;
  private final Map<Digest, String> files = new HashMap<>();
  private byte[] manifest = {};

  private DockerArchive(Folder folder) {
    this.folder = folder;
  }

  public static boolean isIn(Folder folder) throws IOException {
    try {
      return folder.has("manifest.json")
          && Json.parse(folder.read("manifest.json"), "manifest.json").path(0).has("Layers");
    } catch (ScanException somethingElse) {
      return false;
    }
  }

  /** An empty {@code tag} picks the archive's only image. Its digest is the image's ID. */
  public static ResolvedImage resolve(String name, Folder folder, String tag) throws IOException {
    if (!folder.has("manifest.json")) {
      throw ScanException.corrupt("not an archive from docker save: it has no manifest.json");
    }
    JsonNode all = Json.parse(folder.read("manifest.json"), "manifest.json");
    List<JsonNode> chosen =
        all.valueStream().filter(one -> tag.isEmpty() || isNamed(one, tag)).toList();
    if (chosen.size() != 1) {
      throw new ScanException(
          ScanException.Kind.NOT_FOUND,
          (chosen.isEmpty() ? "no such image" : "several images; add :NAME:TAG to pick one")
              + "; the archive has "
              + all.valueStream().flatMap(e -> Json.strings(e.path("RepoTags")).stream()).toList());
    }
    return new DockerArchive(folder).resolve(name, chosen.getFirst());
  }

  private static boolean isNamed(JsonNode image, String tag) {
    return Json.strings(image.path("RepoTags")).stream()
        .anyMatch(name -> name.equals(tag) || name.endsWith(":" + tag) || name.endsWith("/" + tag));
  }

  private ResolvedImage resolve(String name, JsonNode image) throws IOException {
    String configFile = inside(image.path("Config").asText());
    byte[] config = folder.read(configFile);
    Descriptor configBlob = Descriptor.of("application/vnd.docker.container.image.v1+json", config);
    files.put(configBlob.digest(), configFile);
    List<String> layerFiles = Json.strings(image.path("Layers"));
    List<String> digests =
        Json.strings(Json.parse(config, "the image's config").path("rootfs").path("diff_ids"));
    if (digests.size() != layerFiles.size() || !digests.stream().allMatch(Digest::isValid)) {
      throw ScanException.corrupt("the image's config does not give a digest for each layer");
    }
    ObjectNode json = Json.MAPPER.createObjectNode().set("config", configBlob.toJson());
    ArrayNode layers = json.putArray("layers");
    for (int i = 0; i < digests.size(); i++) {
      Digest digest = Digest.parse(digests.get(i));
      files.putIfAbsent(digest, inside(layerFiles.get(i)));
      layers.add(new Descriptor("", digest, folder.size(inside(layerFiles.get(i)))).toJson());
    }
    manifest = Json.bytes(json);
    Descriptor root = Descriptor.of(Descriptor.DOCKER_MANIFEST, manifest);
    return new ResolvedImage(
        name, configBlob.digest(), ResolvedImage.of(name, root, this).variants(), this);
  }

  private static String inside(String file) throws ScanException {
    if (file.startsWith("/") || file.contains("..") || file.contains("\0")) {
      throw ScanException.corrupt("manifest.json names a file outside the archive: " + file);
    }
    return file;
  }

  @Override
  public InputStream open(Descriptor blob) throws IOException {
    String file = files.get(blob.digest());
    return file == null ? new ByteArrayInputStream(manifest) : folder.open(file);
  }

  @Override
  public boolean digestsAreOfContent() {
    return true;
  }
}
