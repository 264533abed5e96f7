package io.kernelfit.e2e.cluster;

import java.nio.file.Path;

/** Where things are in the repository. */
public final class Checkout {
  private Checkout() {}

  public static Path root() {
    return Path.of(System.getProperty("kernelfit.root", ".")).toAbsolutePath().normalize();
  }

  public static Path resolve(String path) {
    return root().resolve(path);
  }
}
