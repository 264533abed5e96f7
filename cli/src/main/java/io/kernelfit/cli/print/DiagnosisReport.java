package io.kernelfit.cli.print;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.core.diagnosis.Diagnosis;
import io.kernelfit.core.gpu.CudaError;
import org.jspecify.annotations.Nullable;

/** A diagnosis, or the lack of one, as it is printed. */
public record DiagnosisReport(@Nullable Diagnosis diagnosis, @Nullable String likelyFile) {

  public String text() {
    if (diagnosis == null) {
      return "The log shows no GPU failure that kernelfit knows.\n";
    }
    Table table = new Table();
    add(table, "Kind", diagnosis.kind() + " (" + meaning(diagnosis.kind()) + ")");
    add(
        table,
        "Error",
        diagnosis.error() == null
            ? null
            : diagnosis.error().number() + " " + diagnosis.errorName());
    add(table, "Log line", diagnosis.line());
    add(table, "Blamed", diagnosis.location());
    add(table, "Cause", diagnosis.cause());
    add(table, "Likely file", likelyFile);
    add(table, "Fix", diagnosis.fix());
    return table.toString();
  }

  public String json() {
    ObjectNode json = JsonOutput.document();
    if (diagnosis == null) {
      return JsonOutput.print(json.putNull("kind"));
    }
    CudaError error = diagnosis.error();
    return JsonOutput.print(
        json.put("kind", diagnosis.kind().toString())
            .put("error", error == null ? null : error.number())
            .put("errorName", diagnosis.errorName())
            .put("sticky", error != null && error.sticky())
            .put("line", diagnosis.line())
            .put("location", diagnosis.location())
            .put("cause", diagnosis.cause())
            .put("likelyFile", likelyFile)
            .put("fix", diagnosis.fix()));
  }

  private static String meaning(Diagnosis.Kind kind) {
    return switch (kind) {
      case WRONG_ARCHITECTURE -> "a GPU of another architecture may run it";
      case DRIVER -> "the driver is too old or mismatched";
      case NODE -> "the node's fault";
      case BUILD -> "the build's fault";
      case PROGRAM_STICKY -> "the program's fault; every later GPU call fails with it too";
      case PROGRAM -> "the program's fault";
      case CPU_FALLBACK -> "it fell back to the CPU";
    };
  }

  private static void add(Table table, String name, @Nullable Object value) {
    if (value != null) {
      table.add(name + ":", value.toString());
    }
  }
}
