package io.kernelfit.core.gpu;

/** One GPU on its host: all that the fit rules may look at. */
public sealed interface Device permits CudaDevice, HipDevice {
  Chip chip();

  default Vendor vendor() {
    return chip().vendor();
  }
}
