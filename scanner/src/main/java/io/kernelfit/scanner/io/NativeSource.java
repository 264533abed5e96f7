package io.kernelfit.scanner.io;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** A stream that native code writes, which can save a copy. Use either this or its read methods. */
public interface NativeSource {

  /** Fills memory off the heap, unless the stream ends first. Gives how many bytes it wrote. */
  int fill(MemorySegment memory) throws IOException;
}
