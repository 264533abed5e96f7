package io.kernelfit.agent.checks;

import io.kernelfit.agent.driver.GpuException;
import io.kernelfit.api.node.Reason;
import io.kernelfit.core.gpu.CudaTarget.Scope;
import io.kernelfit.kernels.KernelFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Multiplies two matrices on every multiprocessor's tensor cores. They hold integers that the
 * format stores exactly, so the result must equal the host's to the last bit.
 */
final class TensorProduct {
  // As in product.cuh.
  private static final int M = 64;
  private static final int N = 16;
  private static final int K = 32;
  private static final int THREADS = 128;

  private TensorProduct() {}

  static String run(Session session, Check format) {
    String name = format.toString();
    KernelFile file =
        session
            .cubin(name, Scope.ARCHITECTURE)
            .or(() -> session.cubin(name, Scope.GENERAL))
            .orElseGet(() -> session.ptx(name));
    int largest = format == Check.FP8 ? 7 : 127;
    int[] a = session.random.ints(M * K, -largest, largest + 1).toArray();
    int[] b = session.random.ints(N * K, -largest, largest + 1).toArray();
    int blocks = 2 * session.multiprocessors;
    int bytes = blocks * M * N * Float.BYTES;
    long d = session.cuda.allocate(bytes);
    long left = session.upload(encode(a, format));
    long right = session.upload(encode(b, format));
    session.run(session.load(file), "product_" + name, blocks, THREADS, left, right, d);

    float[] expected = product(a, b);
    float[] actual = new float[blocks * M * N];
    session.download(d, bytes).asFloatBuffer().get(actual);
    for (int i = 0; i < actual.length; i++) {
      if (actual[i] != expected[i % expected.length]) {
        throw new GpuException(Reason.WRONG_RESULT, "the product differs from the host's");
      }
    }
    return file.target();
  }

  private static float[] product(int[] a, int[] b) {
    float[] d = new float[M * N];
    for (int i = 0; i < d.length; i++) {
      for (int k = 0; k < K; k++) {
        d[i] += a[i / N * K + k] * b[i % N * K + k];
      }
    }
    return d;
  }

  private static byte[] encode(int[] values, Check format) {
    ByteBuffer out =
        ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int value : values) {
      int bits = Float.floatToRawIntBits(value);
      switch (format) {
        case FP16 -> out.putShort(Float.floatToFloat16(value));
        case BF16 -> out.putShort((short) (bits >>> 16));
        case FP8 -> out.put(value == 0 ? 0 : e4m3(bits));
        default -> out.putInt(bits);
      }
    }
    return out.array();
  }

  /** A sign, four bits of exponent with a bias of 7, and three of mantissa. */
  private static byte e4m3(int floatBits) {
    int exponent = ((floatBits >>> 23) & 0xff) - 127 + 7;
    return (byte) (((floatBits >>> 24) & 0x80) | (exponent << 3) | ((floatBits >>> 20) & 7));
  }
}
