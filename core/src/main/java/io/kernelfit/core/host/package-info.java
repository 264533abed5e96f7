/**
 * What an image asks of a host before any kernel loads: NVIDIA_REQUIRE_*, cuda-compat and conda's
 * records.
 */
@NullMarked
package io.kernelfit.core.host;

import org.jspecify.annotations.NullMarked;
