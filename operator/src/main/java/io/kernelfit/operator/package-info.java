/** Starts the operator, and holds its settings. */
@NullMarked
package io.kernelfit.operator;

import org.jspecify.annotations.NullMarked;
