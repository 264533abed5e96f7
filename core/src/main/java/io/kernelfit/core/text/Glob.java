package io.kernelfit.core.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A pattern for paths, much as in {@code .gitignore}: {@code *}, {@code ?}, {@code [a-z]} and
 * {@code {a,b}} within a name, {@code **} across directories, and a backslash to escape. Without a
 * leading slash it matches at any depth, and what matches a directory or an archive matches all
 * that is in it. Matching takes polynomial time whatever the pattern.
 */
public final class Glob {
  private static final int MAX_LENGTH = 4096;
  private static final int MAX_ALTERNATIVES = 256;
  private static final int MAX_NAMES = 2048;
  private static final String SPECIAL = "*?[]{}\\";

  private final String text;
  private final List<List<NamePattern>> alternatives = new ArrayList<>();

  private Glob(String text) {
    this.text = text;
  }

  /** Parses a pattern, or says what is wrong with it. */
  public static Glob parse(String text) {
    String pattern = text.strip();
    if (pattern.isEmpty() || pattern.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "a path pattern must have 1 to " + MAX_LENGTH + " characters");
    }
    Glob glob = new Glob(pattern);
    try {
      glob.expand(pattern);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "the path pattern " + SafeText.quoted(text) + " " + e.getMessage(), e);
    }
    return glob;
  }

  /** The pattern that matches this path. */
  public static String escape(String path) {
    StringBuilder pattern = new StringBuilder();
    for (int i = 0; i < path.length(); i++) {
      char c = path.charAt(i);
      pattern.append(SPECIAL.indexOf(c) < 0 ? "" : "\\").append(c);
    }
    return pattern.toString();
  }

  /** The names along a path, in which an archive counts as a directory. */
  public static List<String> names(String path) {
    List<String> names = new ArrayList<>(List.of(path.replace("!/", "/").split("/", -1)));
    names.removeIf(name -> name.isEmpty() || name.equals("."));
    return names;
  }

  public boolean matches(String path) {
    return matches(names(path));
  }

  /** For a path that {@link #names} has split. */
  public boolean matches(List<String> names) {
    for (List<NamePattern> pattern : alternatives) {
      if (pattern.get(Math.max(0, pattern.size() - 2)).mayMatchAny(names)
          && Wildcards.match(
              pattern.size(),
              names.size(),
              p -> pattern.get(p).anyDepth(),
              (p, n) -> pattern.get(p).matches(names.get(n)))) {
        return true;
      }
    }
    return false;
  }

  /** The directories at its start that hold no wildcard, such as {@code /usr/local/cuda}. */
  public String literalPrefix() {
    int end = 0;
    while (end < text.length() && SPECIAL.indexOf(text.charAt(end)) < 0) {
      end++;
    }
    int slash = end == text.length() ? end : text.lastIndexOf('/', end);
    return text.startsWith("/") ? text.substring(0, slash) : "";
  }

  @Override
  public String toString() {
    return text;
  }

  private void expand(String pattern) {
    int open = find(pattern, 0, c -> c == '{');
    if (open < 0) {
      add(pattern);
      return;
    }
    int close = find(pattern, open + 1, c -> c == '}' || c == '{');
    if (close < 0 || pattern.charAt(close) == '{') {
      throw new IllegalArgumentException("has a { that is not closed before the next");
    }
    for (String choice : pattern.substring(open + 1, close).split(",", -1)) {
      expand(pattern.substring(0, open) + choice + pattern.substring(close + 1));
    }
  }

  private void add(String pattern) {
    if (alternatives.size() == MAX_ALTERNATIVES) {
      throw new IllegalArgumentException("has more than " + MAX_ALTERNATIVES + " alternatives");
    }
    if (alternatives.stream().mapToInt(List::size).sum() > MAX_NAMES) {
      throw new IllegalArgumentException("expands to more than " + MAX_NAMES + " names");
    }
    List<NamePattern> parts = new ArrayList<>();
    if (!pattern.startsWith("/")) {
      parts.add(NamePattern.ANY_DEPTH);
    }
    for (String name : names(pattern)) {
      if (name.startsWith("**")) {
        parts.add(NamePattern.ANY_DEPTH);
      }
      if (!name.equals("**")) {
        parts.add(NamePattern.parse(name));
      }
    }
    parts.add(NamePattern.ANY_DEPTH);
    alternatives.add(parts);
  }

  private static int find(String pattern, int from, IntPredicate wanted) {
    for (int i = from; i < pattern.length(); i += pattern.charAt(i) == '\\' ? 2 : 1) {
      if (wanted.test(pattern.charAt(i))) {
        return i;
      }
    }
    return -1;
  }
}
