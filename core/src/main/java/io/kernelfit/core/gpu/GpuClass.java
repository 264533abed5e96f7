package io.kernelfit.core.gpu;

/** The product line of a GPU, which decides whether an image's cuda-compat package can serve it. */
public enum GpuClass {
  /** GeForce and Titan. */
  GEFORCE,
  /** Quadro, RTX A-series and RTX PRO. */
  WORKSTATION,
  /** Tesla and later server GPUs, and Jetson. */
  DATACENTER
}
