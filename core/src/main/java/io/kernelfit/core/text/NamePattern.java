package io.kernelfit.core.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/** The part of a {@link Glob} between two slashes. */
final class NamePattern {
  static final NamePattern ANY_DEPTH = new NamePattern(true);

  private final boolean anyDepth;
  private final List<IntPredicate> chars = new ArrayList<>();
  private final BitSet stars = new BitSet();

  /** The character that every match starts with, or 0. It rules out most names at once. */
  private char initial;

  private NamePattern(boolean anyDepth) {
    this.anyDepth = anyDepth;
  }

  static NamePattern parse(String text) {
    NamePattern name = new NamePattern(false);
    int next = 0;
    while (next < text.length()) {
      char c = text.charAt(next++);
      if (c == '*' || c == '?') {
        name.stars.set(name.chars.size(), c == '*');
        name.chars.add(_ -> true);
      } else if (c == '[') {
        int close = text.indexOf(']', next + 1);
        if (close < 0) {
          throw new IllegalArgumentException("has a [ that is not closed");
        }
        name.chars.add(oneOf(text.substring(next, close)));
        next = close + 1;
      } else {
        char literal = c == '\\' && next < text.length() ? text.charAt(next++) : c;
        name.initial = name.chars.isEmpty() ? literal : name.initial;
        name.chars.add(other -> other == literal);
      }
    }
    return name;
  }

  boolean anyDepth() {
    return anyDepth;
  }

  /** Whether it could match any of these names, by a test much cheaper than matching. */
  boolean mayMatchAny(List<String> names) {
    for (int i = 0; i < names.size() && initial != 0; i++) {
      if (!names.get(i).isEmpty() && names.get(i).charAt(0) == initial) {
        return true;
      }
    }
    return initial == 0;
  }

  boolean matches(String name) {
    return Wildcards.match(
        chars.size(), name.length(), stars::get, (p, n) -> chars.get(p).test(name.charAt(n)));
  }

  private static IntPredicate oneOf(String set) {
    boolean negated = set.startsWith("!") || set.startsWith("^");
    BitSet members = new BitSet();
    int next = negated ? 1 : 0;
    while (next < set.length()) {
      boolean range = next + 2 < set.length() && set.charAt(next + 1) == '-';
      char first = set.charAt(next);
      members.set(first, Math.max(first, set.charAt(range ? next + 2 : next)) + 1);
      next += range ? 3 : 1;
    }
    return c -> members.get(c) != negated;
  }
}
