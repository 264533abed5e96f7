package io.kernelfit.agent.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;

/**
 * A C library whose functions take integers and pointers, and return a status.
 *
 * <p>On x86-64 and AArch64 Linux each such argument has a 64-bit register or stack slot to itself,
 * and a function never sees those that it does not declare. So one method handle calls them all,
 * which spares a short-lived process the cost of linking one for each.
 */
@SuppressWarnings("restricted") // Calling native code is the purpose of this class.
final class NativeLibrary {
  private static final int MOST_ARGUMENTS = 11;
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_INT,
                  Collections.nCopies(MOST_ARGUMENTS, JAVA_LONG).toArray(new MemoryLayout[0])));

  private final SymbolLookup symbols;
  private final int missingFunction;

  private NativeLibrary(SymbolLookup symbols, int missingFunction) {
    this.symbols = symbols;
    this.missingFunction = missingFunction;
  }

  /**
   * Empty if the dynamic linker cannot load it.
   *
   * @param missingFunction the status of a call to a function that this version lacks
   */
  static Optional<NativeLibrary> open(String name, int missingFunction) {
    try {
      return Optional.of(
          new NativeLibrary(SymbolLookup.libraryLookup(name, Arena.global()), missingFunction));
    } catch (IllegalArgumentException notFound) {
      return Optional.empty();
    }
  }

  int call(String function, long... arguments) {
    Optional<MemorySegment> address = symbols.find(function);
    if (address.isEmpty()) {
      return missingFunction;
    }
    long[] a = Arrays.copyOf(arguments, MOST_ARGUMENTS);
    try {
      return (int)
          CALL.invokeExact(
              address.get(), a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
    } catch (Throwable e) {
      throw new IllegalStateException("cannot call " + function, e);
    }
  }
}
