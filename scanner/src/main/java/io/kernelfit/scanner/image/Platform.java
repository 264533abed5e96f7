package io.kernelfit.scanner.image;

import com.fasterxml.jackson.databind.JsonNode;
import io.kernelfit.scanner.io.Text;
import java.util.Locale;

/** An operating system and a processor, as OCI names them. The variant is usually empty. */
public record Platform(String os, String architecture, String variant) {

  /** Parses {@code linux/arm64}, {@code linux/arm64/v8} or just {@code aarch64}. */
  public static Platform parse(String text) {
    String clean = text.strip().toLowerCase(Locale.ROOT);
    if (!clean.matches("[\\w.-]+(/[\\w.-]+){0,2}") || clean.equals("linux")) {
      throw new IllegalArgumentException(
          "'" + Text.printable(text, 80) + "' is not a platform such as linux/arm64");
    }
    String[] parts = (clean.contains("/") ? clean : "linux/" + clean).split("/", -1);
    return normal(parts[0], parts[1], parts.length > 2 ? parts[2] : "");
  }

  /** From an image's config or an entry of an index. */
  static Platform of(JsonNode json) {
    return normal(field(json, "os"), field(json, "architecture"), field(json, "variant"));
  }

  private static String field(JsonNode json, String name) {
    return Text.printable(json.path(name).asText(""), 32).toLowerCase(Locale.ROOT);
  }

  private static Platform normal(String os, String architecture, String variant) {
    String cpu =
        switch (architecture) {
          case "", "x86_64", "x86-64" -> "amd64";
          case "aarch64" -> "arm64";
          default -> architecture;
        };
    boolean usual =
        (cpu.equals("arm64") && variant.matches("v?8")) || (cpu + variant).equals("amd64v1");
    return new Platform(os.isEmpty() ? "linux" : os, cpu, usual ? "" : variant);
  }

  @Override
  public String toString() {
    return os + "/" + architecture + (variant.isEmpty() ? "" : "/" + variant);
  }
}
