package io.kernelfit.scanner.binary;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Little-endian fields and C strings in a byte array. */
final class Bytes {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  static int u16(byte[] bytes, int at) {
    return (bytes[at] & 0xff) | ((bytes[at + 1] & 0xff) << 8);
  }

  static int i32(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  static long u32(byte[] bytes, int at) {
    return i32(bytes, at) & 0xffffffffL;
  }

  static long i64(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  /** An offset or a size, capped so that sums of a few cannot overflow. */
  static long extent(byte[] bytes, int at) {
    long value = i64(bytes, at);
    return value < 0 || value > 1L << 56 ? 1L << 56 : value;
  }

  static byte[] of(String latin1) {
    return latin1.getBytes(StandardCharsets.ISO_8859_1);
  }

  static String text(byte[] bytes, int from, int to) {
    return new String(bytes, from, to - from, StandardCharsets.ISO_8859_1);
  }

  static boolean matches(byte[] bytes, int at, int end, byte[] pattern) {
    return at + pattern.length <= end
        && Arrays.equals(bytes, at, at + pattern.length, pattern, 0, pattern.length);
  }

  static int indexOf(byte[] bytes, int from, int end, byte[] pattern) {
    for (int at = from; at <= end - pattern.length; at++) {
      if (bytes[at] == pattern[0] && matches(bytes, at, end, pattern)) {
        return at;
      }
    }
    return -1;
  }

  /** Where the run of visible ASCII characters that starts at {@code from} ends. */
  static int wordEnd(byte[] bytes, int from, int end) {
    int at = from;
    while (at < end && isVisible(bytes[at])) {
      at++;
    }
    return at;
  }

  static boolean isVisible(byte b) {
    return b > ' ' && b < 0x7f;
  }
}
