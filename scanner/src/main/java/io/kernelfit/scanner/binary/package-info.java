/** Finds GPU code and links to CUDA in one file, reading it once from start to end. */
@NullMarked
package io.kernelfit.scanner.binary;

import org.jspecify.annotations.NullMarked;
