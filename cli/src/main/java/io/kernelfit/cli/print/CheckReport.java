package io.kernelfit.cli.print;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.core.fit.Fit;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.text.SafeText;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code check} prints. */
public record CheckReport(Subject subject, List<Result> results) {

  public String text() {
    Table table = new Table();
    for (Result result : results) {
      Fit fit = result.fit();
      table.add(result.label(), fit.verdict().toString(), fit.reason());
      result
          .errorName()
          .ifPresent(name -> table.add("", "", "error: " + fit.expectedError() + " " + name));
      if (fit.files().size() > 1 && fit.verdict() == Verdict.INCOMPATIBLE) {
        fit.files().forEach(file -> table.add("", "", "file: " + SafeText.line(file, 300)));
      }
      if (fit.fix() != null) {
        table.add(
            "", "", (fit.verdict() == Verdict.JIT ? "for machine code: " : "fix: ") + fit.fix());
      }
      if (!fit.ignore().isEmpty()) {
        table.add("", "", "if the workload never loads it: " + ignoreFlags(fit));
      }
      if (result.driver() == null) {
        result.drivers().ifPresent(drivers -> table.add("", "", "needs driver " + drivers));
      }
    }
    return table
        + warnings().stream()
            .map(warning -> "warning: " + warning + "\n")
            .collect(Collectors.joining());
  }

  public String json() {
    ObjectNode json = subject.json();
    ArrayNode list = json.putArray("results");
    results.forEach(result -> result.addTo(list.addObject()));
    JsonOutput.strings(json, "warnings", warnings());
    return JsonOutput.print(json);
  }

  /** Quoted for a shell, into which they will be pasted. */
  private static String ignoreFlags(Fit fit) {
    return fit.ignore().stream()
        .limit(20)
        .map(pattern -> "--ignore '" + SafeText.line(pattern, 4096).replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }

  private List<String> warnings() {
    Stream<String> doubts =
        results.stream()
            .flatMap(result ->
                Stream.ofNullable(result.driver())
                    .flatMap(driver -> result.gpu().doubtAbout(driver).stream()));
    return Stream.concat(subject.warnings().stream(), doubts).distinct().toList();
  }
}
