package io.kernelfit.core.fit;

import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.load.Loader;

/** What bears on a verdict besides the code, on one vendor's devices. */
interface Demands<D extends Device> {
  /** Whether the workload gets as far as loading its code. */
  boolean admit(D host);

  /** Why it does not. */
  Fit refusal(D host);

  /** What the process loads its code with. */
  Loader loader(D host);

  /** A clause that says how that differs from the host's own, with a comma before it; or empty. */
  String aside(D host);
}
