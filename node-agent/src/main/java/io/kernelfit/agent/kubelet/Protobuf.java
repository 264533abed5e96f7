package io.kernelfit.agent.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads the nested messages and strings of a protobuf message, by field number. */
record Protobuf(ByteBuffer bytes) {

  /** Each value of a field. Throws {@link IllegalArgumentException} for a malformed message. */
  List<Protobuf> messages(int field) {
    List<Protobuf> found = new ArrayList<>();
    ByteBuffer in = bytes.duplicate();
    while (in.hasRemaining()) {
      long tag = varint(in);
      long length =
          switch ((int) (tag & 7)) {
            case 0 -> {
              long _ = varint(in);
              yield 0;
            }
            case 1 -> Long.BYTES;
            case 2 -> varint(in);
            case 5 -> Integer.BYTES;
            default -> -1;
          };
      if (length < 0 || length > in.remaining()) {
        throw new IllegalArgumentException("malformed protobuf");
      }
      if (tag == (field << 3 | 2)) {
        found.add(new Protobuf(in.slice(in.position(), (int) length)));
      }
      in.position(in.position() + (int) length);
    }
    return found;
  }

  List<String> strings(int field) {
    return messages(field).stream()
        .map(value -> UTF_8.decode(value.bytes.duplicate()).toString())
        .toList();
  }

  /** Empty if the field is not set. */
  String string(int field) {
    List<String> values = strings(field);
    return values.isEmpty() ? "" : values.getLast();
  }

  private static long varint(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && in.hasRemaining(); shift += 7) {
      byte next = in.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new IllegalArgumentException("malformed protobuf");
  }
}
