package io.kernelfit.scanner.tree;

import java.util.function.LongConsumer;

/**
 * Every path that a layer touches, and how, in eight bytes each. A layer may have millions, and any
 * of them may overwrite GPU code in a layer below, which is not known when it is read and cached.
 */
public final class PathSet {
  /** The layer has something other than a directory here, which hides all that was there. */
  static final int REPLACED = 1;

  /** The layer has a directory here, which hides a file or a link. */
  static final int DIRECTORY = 2;

  /** The layer has something below this path. */
  static final int PARENT = 4;

  /** The hash of the root, from which the others are built name by name. */
  static final long ROOT = 0xcbf29ce484222325L;

  private static final int FLAGS = 7;

  private long[] slots;
  private int size;

  public PathSet(int expected) {
    slots = new long[Math.max(64, Integer.highestOneBit(expected + expected / 3 + 1) * 2)];
  }

  static long child(long parent, CharSequence path, int from, int to) {
    long hash = parent;
    for (int i = from; i < to; i++) {
      hash = (hash ^ path.charAt(i)) * 0x100000001b3L;
    }
    hash = (hash ^ (hash >>> 32)) * 0xbf58476d1ce4e5b9L;
    return hash ^ (hash >>> 29);
  }

  /** Marks a clean absolute path, and the directories above it as parents. */
  void mark(String path, int flag) {
    long hash = ROOT;
    for (int from = 1; from < path.length(); ) {
      int slash = path.indexOf('/', from);
      int to = slash < 0 ? path.length() : slash;
      hash = child(hash, path, from, to);
      add((hash & ~FLAGS) | (slash < 0 ? flag : PARENT));
      from = to + 1;
    }
  }

  boolean has(String path, int flag) {
    long hash = ROOT;
    for (String name : PosixPath.names(path)) {
      hash = child(hash, name, 0, name.length());
    }
    return has(hash, flag);
  }

  boolean has(long hash, int flag) {
    return (slots[slot(hash)] & flag) != 0;
  }

  /** Adds a value that {@link #forEach} gave. */
  public void add(long value) {
    int slot = slot(value);
    size += slots[slot] == 0 ? 1 : 0;
    slots[slot] |= value;
    if (size > slots.length / 4 * 3) {
      long[] old = slots;
      slots = new long[old.length * 2];
      for (long kept : old) {
        if (kept != 0) {
          slots[slot(kept)] = kept;
        }
      }
    }
  }

  private int slot(long hash) {
    int mask = slots.length - 1;
    int slot = (int) (hash >>> 3) & mask;
    for (int step = 1; slots[slot] != 0 && (slots[slot] ^ hash) >>> 3 != 0; step++) {
      slot = (slot + step) & mask;
    }
    return slot;
  }

  public int size() {
    return size;
  }

  public void forEach(LongConsumer action) {
    for (long value : slots) {
      if (value != 0) {
        action.accept(value);
      }
    }
  }
}
