package io.kernelfit.scanner.tree;

import java.util.ArrayList;
import java.util.List;

/** Paths within an image, as text: they never touch the host's file system. */
final class PosixPath {
  private PosixPath() {}

  /** The names of a path, without empty ones and single dots. */
  static List<String> names(String path) {
    List<String> names = new ArrayList<>();
    for (String name : path.split("/", -1)) {
      if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return names;
  }

  /** Absolute and without dots. As in a container runtime, nothing leads above the root. */
  static String clean(String path) {
    List<String> kept = new ArrayList<>();
    for (String name : names(path)) {
      if (!name.equals("..")) {
        kept.add(name);
      } else if (!kept.isEmpty()) {
        kept.removeLast();
      }
    }
    return "/" + String.join("/", kept);
  }

  /** The directory of a clean path; empty for the root. */
  static String parent(String path) {
    return path.substring(0, Math.max(path.lastIndexOf('/'), 0));
  }

  static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
