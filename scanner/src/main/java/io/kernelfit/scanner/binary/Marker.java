package io.kernelfit.scanner.binary;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Byte strings worth stopping at in a host binary, and a search for all of them at once. */
enum Marker {
  FATBIN("P\355U\272\1\0\20\0"),
  NESTED_ELF("\177ELF\2\1\1"),
  PTX_TARGET(".target"),
  SECTION_NAMES(".shstrtab\0"),
  COMPAT_NOTE("NVIDIA Corporation\0"),
  /** On x86-64, how {@code cudaRuntimeGetVersion} starts to store its constant. */
  RUNTIME_VERSION("H\205\377t\13\307\7"),
  // Strings that a library has and its callers do not: mostly the variables that it reads.
  CUDART("CUDA driver version is insufficient for CUDA runtime version\0"),
  CUBLAS("CUBLAS_LOGINFO_DBG\0"),
  CUBLASLT("CUBLASLT_LOG_LEVEL\0"),
  CUDNN("CUDNN_LOGDEST_DBG\0"),
  CUFFT("CUFFT_KERNEL_COPY\0"),
  CURAND("CURAND_DETAIL_OVERRIDE_MPCOUNT\0"),
  CUSOLVER("CUSOLVERDN_LOG_LEVEL\0"),
  CUSPARSE("CUSPARSE_LOG_LEVEL\0"),
  NCCL("NCCL_TOPO_DUMP_FILE\0"),
  NVRTC("NVRTC_DISABLE_CONCURRENT_NVVM\0");

  /** No marker is longer. */
  static final int LONGEST = 64;

  /** Where a marker starts in a buffer. */
  record Hit(Marker marker, int at) {}

  private static final Marker[] ALL = values();
  private static final int HASH_BITS = 14;

  /**
   * A marker has at least seven bytes, so wherever it lies, one of its first four 4-byte words is
   * at a multiple of four. Looking up only those words makes the search several GB a second.
   */
  private static final boolean[] WORDS = new boolean[1 << HASH_BITS];

  static {
    for (Marker marker : ALL) {
      for (int shift = 0; shift < 4; shift++) {
        WORDS[hash(Bytes.i32(Bytes.of(marker.text), shift))] = true;
      }
    }
  }

  private final String text;

  Marker(String text) {
    this.text = text;
  }

  int length() {
    return text.length();
  }

  /** The name of the library that this marker gives away. */
  String library() {
    return this == CUBLASLT ? "cublasLt" : name().toLowerCase(Locale.ROOT);
  }

  boolean isAt(byte[] bytes, int at, int end) {
    if (at + text.length() > end) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (bytes[at + i] != (byte) text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static int hash(int word) {
    return (word * 0x9e3779b1) >>> (32 - HASH_BITS);
  }

  /** The first marker that starts in {@code [from, limit)} and is whole before {@code end}. */
  static @Nullable Hit find(byte[] bytes, int from, int limit, int end) {
    int last = Math.min(limit + 3, end - 3);
    for (int word = candidate(bytes, from + 3, last);
        word < last;
        word = candidate(bytes, word + 4, last)) {
      for (int at = word - 3; at <= word && at < limit; at++) {
        for (Marker marker : ALL) {
          if (marker.isAt(bytes, at, end)) {
            return new Hit(marker, at);
          }
        }
      }
    }
    return null;
  }

  private static int candidate(byte[] bytes, int from, int last) {
    for (int word = from; word < last; word += 4) {
      if (WORDS[hash(Bytes.i32(bytes, word))]) {
        return word;
      }
    }
    return last;
  }
}
