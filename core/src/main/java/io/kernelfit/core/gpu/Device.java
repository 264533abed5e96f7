package io.kernelfit.core.gpu;

/**
 * One GPU on its host: all that the fit rules may look at.
 *
 * @param driver the newest CUDA version that the host's driver supports
 * @param jit whether the driver's PTX compiler works
 */
public record Device(
    ComputeCapability capability, CudaVersion driver, GpuClass gpuClass, boolean jit) {

  /** A data-centre GPU with a sound driver. */
  public static Device of(ComputeCapability capability, CudaVersion driver) {
    return new Device(capability, driver, GpuClass.DATACENTER, true);
  }
}
