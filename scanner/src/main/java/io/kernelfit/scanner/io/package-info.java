/** Errors, limits and streams that every part of the scanner shares. */
@NullMarked
package io.kernelfit.scanner.io;

import org.jspecify.annotations.NullMarked;
