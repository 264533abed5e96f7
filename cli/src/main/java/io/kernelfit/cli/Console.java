package io.kernelfit.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * The process as a command sees it.
 *
 * @param terminal whether {@code err} is a terminal, on which a progress bar may be drawn
 */
public record Console(
    Map<String, String> env, InputStream in, PrintWriter out, PrintWriter err, boolean terminal) {

  /** Java cannot ask whether standard error is a terminal, so the launcher tells it. */
  static Console system() {
    return new Console(
        System.getenv(),
        System.in,
        new PrintWriter(new FileOutputStream(FileDescriptor.out), false, StandardCharsets.UTF_8),
        new PrintWriter(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
        Boolean.getBoolean("kernelfit.terminal"));
  }
}
