/** Keeps results within a size bound. A fault here costs a rescan and never fails a scan. */
@NullMarked
package io.kernelfit.scanner.cache;

import org.jspecify.annotations.NullMarked;
