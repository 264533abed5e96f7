package io.kernelfit.core.inventory;

import java.util.List;

/** What an image runs unless a container says otherwise. Each part is empty when not set. */
public record Launch(List<String> entrypoint, List<String> cmd, String workingDir) {

  /** For a file tree, which says nothing of how it is run. */
  public static final Launch NONE = new Launch(List.of(), List.of(), "");

  public Launch {
    entrypoint = List.copyOf(entrypoint);
    cmd = List.copyOf(cmd);
  }
}
