package io.kernelfit.scanner.binary;

/**
 * The fields of a 64-bit little-endian ELF header that matter here. CUDA and HIP have no other
 * kind.
 */
record ElfHeader(
    int osAbi,
    int abiVersion,
    int type,
    int machine,
    int version,
    long segmentsAt,
    long sectionsAt,
    int flags,
    int segments,
    int sections,
    int namesSection) {
  static final int BYTES = 64;
  static final int SEGMENT_BYTES = 56;
  static final int SECTION_BYTES = 64;
  static final int RELOCATABLE = 1;
  static final int EXECUTABLE = 2;
  static final int SHARED = 3;
  private static final int EM_CUDA = 190;
  private static final int EM_AMDGPU = 224;
  private static final int OSABI_HSA = 64;

  static boolean isAt(byte[] bytes, int at, int end) {
    return at + BYTES <= end
        && Marker.NESTED_ELF.isAt(bytes, at, end)
        && Bytes.u16(bytes, at + 52) == BYTES;
  }

  static ElfHeader read(byte[] bytes, int at) {
    return new ElfHeader(
        bytes[at + 7],
        bytes[at + 8],
        Bytes.u16(bytes, at + 16),
        Bytes.u16(bytes, at + 18),
        Bytes.i32(bytes, at + 20),
        Bytes.extent(bytes, at + 32),
        Bytes.extent(bytes, at + 40),
        Bytes.i32(bytes, at + 48),
        Bytes.u16(bytes, at + 56),
        Bytes.u16(bytes, at + 60),
        Bytes.u16(bytes, at + 62));
  }

  boolean isCubin() {
    return machine == EM_CUDA;
  }

  /** Whether it is linked code for ROCm, and not a shader or a linker's input. */
  boolean isCodeObject() {
    return machine == EM_AMDGPU && osAbi == OSABI_HSA && type == SHARED;
  }

  /** Where the later of the two tables ends, which in a cubin is the end of the file. */
  long tablesEnd() {
    return Math.max(
        sectionsAt + (long) sections * SECTION_BYTES, segmentsAt + (long) segments * SEGMENT_BYTES);
  }

  /** The processor as OCI names it; empty for any that CUDA does not run on. */
  String cpu() {
    return switch (machine) {
      case 62 -> "amd64";
      case 183 -> "arm64";
      case 21 -> "ppc64le";
      default -> "";
    };
  }
}
