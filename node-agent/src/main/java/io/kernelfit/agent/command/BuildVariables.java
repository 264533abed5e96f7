package io.kernelfit.agent.command;

import static java.util.stream.Collectors.joining;

import io.kernelfit.agent.detect.Gpu;
import io.kernelfit.agent.detect.Survey;
import io.kernelfit.core.gpu.ComputeCapability;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The variables that make a solver or a build, perhaps on another machine, target these GPUs. */
record BuildVariables(Map<String, String> values) {

  static BuildVariables of(Survey.Found machine) {
    List<ComputeCapability> all =
        machine.gpus().stream().map(Gpu::capability).distinct().sorted().toList();
    Map<String, String> values = new LinkedHashMap<>();
    values.put("CONDA_OVERRIDE_CUDA_ARCH", all.getFirst().toString());
    values.put("CONDA_OVERRIDE_CUDA", machine.driver().cuda());
    values.put("TORCH_CUDA_ARCH_LIST", all.stream().map(Object::toString).collect(joining(";")));
    values.put(
        "CUDAARCHS", all.stream().map(gpu -> String.valueOf(gpu.sm())).collect(joining(";")));
    return new BuildVariables(values);
  }

  /** For {@code eval}. The values hold only digits, dots and semicolons. */
  String asShell() {
    return values.entrySet().stream()
        .map(variable -> {
          String quote = variable.getValue().contains(";") ? "'" : "";
          return "export " + variable.getKey() + "=" + quote + variable.getValue() + quote;
        })
        .collect(joining("\n"));
  }
}
