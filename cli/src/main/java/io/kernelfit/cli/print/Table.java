package io.kernelfit.cli.print;

import java.util.ArrayList;
import java.util.List;

/** Rows whose cells line up. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();
  private final List<Integer> widths = new ArrayList<>();

  public void add(String... cells) {
    add(List.of(cells));
  }

  void add(List<String> cells) {
    rows.add(cells);
    for (int i = 0; i < cells.size(); i++) {
      if (i == widths.size()) {
        widths.add(0);
      }
      widths.set(i, Math.max(widths.get(i), cells.get(i).length()));
    }
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (List<String> cells : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < cells.size(); i++) {
        line.append(cells.get(i)).repeat(' ', widths.get(i) - cells.get(i).length() + 2);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
