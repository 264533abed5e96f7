package io.kernelfit.core.gpu;

/**
 * What one piece of GPU code was compiled for, such as {@code sm_90a}, {@code compute_80} or {@code
 * gfx942}.
 */
public sealed interface Target extends Comparable<Target> permits CudaTarget, HipTarget {
  /** How far it is compiled. */
  enum Form {
    /** A cubin, or an AMD code object. */
    MACHINE,
    /** PTX or SPIR-V, which is compiled when it is loaded. */
    PORTABLE,
    /** Link-time IR, which never loads by itself. */
    LTO
  }

  /** Parses the form that {@code toString} gives. */
  static Target parse(String text) {
    return text.startsWith("gfx") || text.equals(HipTarget.SPIRV.processor())
        ? HipTarget.parse(text)
        : CudaTarget.parse(text);
  }

  Form form();

  /** The lowest architecture that it serves. */
  Chip chip();

  default Vendor vendor() {
    return chip().vendor();
  }

  @Override
  default int compareTo(Target other) {
    int order =
        vendor() == other.vendor()
            ? form().compareTo(other.form())
            : vendor().compareTo(other.vendor());
    order = order == 0 ? chip().compareTo(other.chip()) : order;
    if (order != 0) {
      return order;
    }
    return this instanceof CudaTarget one && other instanceof CudaTarget two
        ? one.scope().compareTo(two.scope())
        : toString().compareTo(other.toString());
  }
}
