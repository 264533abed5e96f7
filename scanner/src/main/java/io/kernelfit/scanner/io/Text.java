package io.kernelfit.scanner.io;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Text from images, registries and users' files. */
public final class Text {
  private Text() {}

  /** One line of at most about {@code max} characters that cannot steer a terminal or a log. */
  public static String printable(String text, int max) {
    StringBuilder line = new StringBuilder();
    text.codePoints().limit(max).forEach(c -> line.appendCodePoint(isControl(c) ? ' ' : c));
    return line.toString().strip() + (text.codePointCount(0, text.length()) > max ? "..." : "");
  }

  private static boolean isControl(int c) {
    int type = Character.getType(c);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR;
  }

  /** Decodes UTF-8, or UTF-16 where a byte order mark says so, and drops the mark. */
  public static String decode(byte[] bytes) {
    boolean wide =
        bytes.length >= 2
            && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
    String text = new String(bytes, wide ? UTF_16 : UTF_8);
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  /** An exception's message, or its name where it has none. */
  public static String reason(Throwable failure) {
    String message = failure.getMessage();
    return message == null || message.isBlank() ? failure.getClass().getSimpleName() : message;
  }
}
