package io.kernelfit.core.load;

import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuModule;
import org.jspecify.annotations.Nullable;

/** What loads code onto one device, as one process sees it. */
public sealed interface Loader permits CudaLoader, HipLoader {
  Device device();

  Load load(GpuModule module);

  /** The code of one form that would be taken. */
  @Nullable Code pick(GpuModule module, Target.Form form);

  /** Whether a file that needs this CUDA runtime starts; true where there is none. */
  boolean starts(@Nullable CudaVersion runtime);

  /** The error number that a program gets from a load that failed. */
  @Nullable Integer error(Load load, @Nullable GpuModule module);
}
