package io.kernelfit.scanner.tree;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.kernelfit.core.inventory.CondaRecord;
import io.kernelfit.scanner.io.Json;
import io.kernelfit.scanner.io.Text;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the loader's configuration and conda's package records. */
final class TextFiles {
  private static final Pattern CUDA_SPEC =
      Pattern.compile("(cuda-arch|cuda-version|__cuda_arch|__cuda)([ =<>!~\\[].{0,100})?");

  private TextFiles() {}

  static boolean isLoaderConfig(String path) {
    return path.equals("/etc/ld.so.conf") || path.startsWith("/etc/ld.so.conf.d/");
  }

  static Node loaderConfig(InputStream in) throws IOException {
    return new Node.LoaderConfig(
        Text.decode(in.readNBytes(16 << 10))
            .lines()
            .map(line -> line.replaceFirst("#.*", "").strip())
            .filter(line -> !line.isEmpty())
            .limit(256)
            .toList());
  }

  static boolean isCondaRecord(String path) {
    return path.endsWith(".json") && PosixPath.parent(path).endsWith("/conda-meta");
  }

  /** A record lists every file of its package, so it is streamed. Null unless it is about CUDA. */
  static @Nullable Node condaRecord(InputStream in) throws IOException {
    String name = "";
    String version = "";
    List<String> requires = new ArrayList<>();
    try (JsonParser json = Json.MAPPER.createParser(in)) {
      json.disable(JsonParser.Feature.AUTO_CLOSE_SOURCE).nextToken();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        boolean specs = field.equals("depends") || field.equals("constrains");
        if (json.nextToken() == JsonToken.START_ARRAY && specs) {
          for (String spec = json.nextTextValue(); spec != null; spec = json.nextTextValue()) {
            if (requires.size() < 16 && CUDA_SPEC.matcher(spec).matches()) {
              requires.add(spec);
            }
          }
        } else if (field.equals("name")) {
          name = Text.printable(json.getValueAsString(""), 128);
        } else if (field.equals("version")) {
          version = Text.printable(json.getValueAsString(""), 64);
        }
        json.skipChildren();
      }
    } catch (JacksonException | CharConversionException notARecord) {
      return null;
    }
    boolean matters =
        name.equals("cuda-version")
            || name.equals("cuda-arch")
            || requires.stream().anyMatch(spec -> spec.matches("(cuda-arch|__cuda_arch).*"));
    return matters ? new Node.Conda(new CondaRecord("", name, version, requires)) : null;
  }
}
