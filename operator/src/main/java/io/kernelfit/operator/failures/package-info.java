/** Finds out why a container failed, and learns from it. */
@NullMarked
package io.kernelfit.operator.failures;

import org.jspecify.annotations.NullMarked;
