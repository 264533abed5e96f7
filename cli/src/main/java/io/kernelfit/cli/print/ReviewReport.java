package io.kernelfit.cli.print;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.cli.cluster.Review;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.placement.survey.Survey;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints workloads against kinds of node. */
public final class ReviewReport {
  private ReviewReport() {}

  public static String table(List<Review.Row> rows, String indent) {
    Table table = new Table();
    for (Review.Row row : rows) {
      Survey.Kind kind = row.kind();
      table.add(
          indent
              + (row.variant().isEmpty() ? "" : SafeText.line(row.variant(), 63) + " on ")
              + kind.name(),
          kind.nodes().size() + (kind.nodes().size() == 1 ? " node" : " nodes"),
          kind.verdict()
              + (kind.fits() || kind.verdict() == Verdict.INCOMPATIBLE ? "" : ", not used"),
          SafeText.line(kind.message(), 1000));
    }
    return table.toString();
  }

  public static void addRows(ArrayNode results, List<Review.Row> rows, @Nullable String workload) {
    for (Review.Row row : rows) {
      Survey.Kind kind = row.kind();
      ObjectNode result = results.addObject();
      if (workload != null) {
        result
            .put("workload", workload)
            .put("variant", row.variant().isEmpty() ? null : row.variant());
      }
      result
          .put("gpu", kind.name())
          .put("nodes", kind.nodes().size())
          .put("verdict", kind.verdict().toString())
          .put("expectedError", kind.assessment().expectedError())
          .put("fits", kind.fits())
          .put("reason", kind.message());
    }
  }

  /** One line for each workload, and a column for each kind of node. */
  public static String matrix(List<Review> reviews) {
    List<String> kinds =
        reviews.stream()
            .flatMap(review -> review.rows().stream())
            .map(row -> row.kind().name())
            .distinct()
            .toList();
    Table table = new Table();
    table.add(
        Stream.concat(
                Stream.of("WORKLOAD"), kinds.stream().map(kind -> kind.replace(" with CUDA ", "/")))
            .toList());
    for (Review review : reviews) {
      Stream<String> cells =
          kinds.stream()
              .map(kind ->
                  review.rows().stream()
                      .filter(row -> row.kind().name().equals(kind))
                      .findFirst()
                      .map(row ->
                          row.kind().verdict() == Verdict.INCOMPATIBLE
                              ? "NO"
                              : row.kind().verdict().toString())
                      .orElse("?"));
      table.add(Stream.concat(Stream.of(review.workload().title()), cells).toList());
    }
    return table.toString();
  }
}
