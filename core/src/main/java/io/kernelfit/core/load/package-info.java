/**
 * The driver's rules for one module: which of its code it picks for a GPU, and whether that loads.
 */
@NullMarked
package io.kernelfit.core.load;

import org.jspecify.annotations.NullMarked;
