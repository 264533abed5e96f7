/**
 * GPUs, drivers and compiler targets as types, with the tables that change at each NVIDIA release.
 */
@NullMarked
package io.kernelfit.core.gpu;

import org.jspecify.annotations.NullMarked;
