package io.kernelfit.core.inventory;

import java.util.List;
import java.util.Map;

/**
 * All that one platform's image, or a file tree, holds that bears on where it can run.
 *
 * @param files sorted by path
 * @param env the image's own environment
 */
public record Inventory(List<GpuFile> files, Map<String, String> env) {

  public Inventory {
    files = List.copyOf(files);
    env = Map.copyOf(env);
  }

  /** An inventory of these files and no other facts. */
  public static Inventory of(List<GpuFile> files, Map<String, String> env) {
    return new Inventory(files, env);
  }
}
