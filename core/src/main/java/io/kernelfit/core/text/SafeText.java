package io.kernelfit.core.text;

import java.util.regex.Pattern;

/** Makes untrusted text fit for a terminal, an event or a status. */
public final class SafeText {
  private static final Pattern COLOUR = Pattern.compile("\\x1B\\[[0-9;?]{0,40}[A-Za-z]");
  private static final String CUT = "...";

  private SafeText() {}

  /**
   * One line of at most {@code max} chars. Colour codes go, line breaks and tabs become spaces, and
   * whatever else could steer or fool a display, such as a bidi override, becomes {@code ?}.
   */
  public static String line(String text, int max) {
    StringBuilder safe = new StringBuilder();
    withoutColour(text).strip().codePoints().limit(max + 1L).forEach(c -> append(safe, c));
    if (safe.length() <= max) {
      return safe.toString();
    }
    int end = Math.max(0, max - CUT.length());
    if (end > 0 && Character.isHighSurrogate(safe.charAt(end - 1))) {
      end--;
    }
    return safe.substring(0, end) + CUT.substring(0, Math.min(max, CUT.length()));
  }

  /** What a user typed, in quotes, for an error message. */
  public static String quoted(String text) {
    return "'" + line(text, 80) + "'";
  }

  /** Without a terminal's colour and cursor codes. */
  public static String withoutColour(String text) {
    return text.indexOf(0x1B) < 0 ? text : COLOUR.matcher(text).replaceAll("");
  }

  private static void append(StringBuilder safe, int c) {
    safe.appendCodePoint(
        switch (Character.getType(c)) {
          case Character.CONTROL -> c == '\t' || c == '\n' || c == '\r' ? ' ' : '?';
          case Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR -> ' ';
          case Character.FORMAT, Character.SURROGATE -> '?';
          default -> c;
        });
  }
}
