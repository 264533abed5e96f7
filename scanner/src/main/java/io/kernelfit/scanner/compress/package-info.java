/** Expands gzip and zstd streams, with a native inflater where there is one. */
@NullMarked
package io.kernelfit.scanner.compress;

import org.jspecify.annotations.NullMarked;
