package io.kernelfit.cli.print;

import io.kernelfit.scanner.io.Progress;
import java.io.PrintWriter;
import java.util.Locale;

/** One line on a terminal, redrawn a few times a second and erased at the end. */
public final class ProgressBar implements Progress, AutoCloseable {
  private static final long INTERVAL_NANOS = 150_000_000;
  private static final int WIDTH = 30;
  private static final String ERASE = "\r\u001b[K";

  private final PrintWriter terminal;
  private final boolean shown;
  private long lastDrawn;
  private boolean drawn;

  public ProgressBar(PrintWriter terminal, boolean shown) {
    this.terminal = terminal;
    this.shown = shown;
  }

  @Override
  public void update(long done, long total) {
    if (!shown || total <= 0 || (drawn && System.nanoTime() - lastDrawn < INTERVAL_NANOS)) {
      return;
    }
    lastDrawn = System.nanoTime();
    drawn = true;
    double share = Math.clamp((double) done / total, 0, 1);
    int filled = (int) (share * WIDTH);
    terminal.printf(
        Locale.ROOT,
        "%sScanning [%s%s] %3.0f%%  %,.0f of %,.0f MB",
        ERASE,
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        share * 100,
        done / 1e6,
        total / 1e6);
    terminal.flush();
  }

  @Override
  public void close() {
    if (drawn) {
      terminal.print(ERASE);
      terminal.flush();
    }
  }
}
