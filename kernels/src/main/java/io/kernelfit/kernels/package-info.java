/** The compiled validation kernels, as resources. */
@NullMarked
package io.kernelfit.kernels;

import org.jspecify.annotations.NullMarked;
