package io.kernelfit.core.inventory;

import java.util.List;

/**
 * What the driver loads as one unit, picking one of its {@code code}: a fatbin, a cubin or PTX.
 *
 * @param section the ELF section that holds it, or empty where there is none
 * @param kernels false only when it is known to hold no kernel, as nvcc's link stub
 * @param count how many modules of the file are alike in all the other fields
 */
public record GpuModule(
    Packaging packaging, String section, List<Code> code, boolean kernels, int count) {

  /** The driver answers differently for code in a fatbin and for a bare cubin or PTX text. */
  public enum Packaging {
    FATBIN,
    BARE
  }

  public GpuModule {
    code = List.copyOf(code);
  }
}
