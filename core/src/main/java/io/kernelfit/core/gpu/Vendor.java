package io.kernelfit.core.gpu;

/** Who made a GPU, which decides the rules by which it loads code. */
public enum Vendor {
  NVIDIA("CUDA", "nvidia.com/gpu"),
  AMD("HIP", "amd.com/gpu");

  private final String toolkit;
  private final String resource;

  Vendor(String toolkit, String resource) {
    this.toolkit = toolkit;
    this.resource = resource;
  }

  /** What its GPU code is called: CUDA or HIP. */
  public String toolkit() {
    return toolkit;
  }

  /** The name under which its device plugin offers a whole GPU. */
  public String resource() {
    return resource;
  }

  public Vendor other() {
    return this == NVIDIA ? AMD : NVIDIA;
  }
}
