package io.kernelfit.cli.print;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.parts.Modules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * What {@code scan} prints for programs. The image's environment is left out, since it may hold
 * secrets.
 */
public final class ScanJson {
  private record Shape(String section, boolean kernels, List<Code> code) {}

  private ScanJson() {}

  public static String of(Subject subject, Matrix matrix, Inventory inventory) {
    ObjectNode json = subject.json();
    ArrayNode results = json.putArray("results");
    matrix.columns().forEach(column -> column.addTo(results.addObject()));
    ArrayNode components = json.putArray("components");
    for (Matrix.Row row : matrix.rows()) {
      ObjectNode component = components.addObject().put("name", row.name()).put("role", row.role());
      JsonOutput.strings(component, "files", row.files());
      JsonOutput.strings(component, "targets", row.targets());
      ObjectNode verdicts = component.putObject("verdicts");
      for (int i = 0; i < row.cells().size(); i++) {
        verdicts.put(matrix.columns().get(i).label(), row.cells().get(i).toString());
      }
    }
    ArrayNode files = json.putArray("files");
    inventory.files().stream()
        .filter(file -> !file.modules().isEmpty())
        .forEach(file -> add(file, files.addObject()));
    JsonOutput.strings(json, "warnings", subject.warnings());
    return JsonOutput.print(json);
  }

  private static void add(GpuFile file, ObjectNode json) {
    json.put("path", file.path())
        .put("size", file.size())
        .put("kind", file.kind().name().toLowerCase(Locale.ROOT).replace('_', '-'))
        .put("runtime", Objects.toString(file.runtime(), null));
    JsonOutput.strings(
        json,
        "targets",
        Modules.loadable(file).stream().flatMap(Modules::targets).distinct().sorted().toList());
    Map<Shape, Integer> counts = new LinkedHashMap<>();
    for (GpuModule module : file.modules()) {
      counts.merge(
          new Shape(module.section(), module.kernels(), module.code()),
          module.count(),
          Integer::sum);
    }
    ArrayNode modules = json.putArray("modules");
    counts.forEach((shape, count) -> {
      ArrayNode list =
          modules
              .addObject()
              .put("count", count)
              .put("section", shape.section)
              .put("kernels", shape.kernels)
              .putArray("code");
      for (Code code : shape.code) {
        ObjectNode one =
            list.addObject().put("target", code.target().toString()).put("zstd", code.zstd());
        if (code.isa() != null) {
          one.put("isa", code.isa().toString());
        }
      }
    });
  }
}
