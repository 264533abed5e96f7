/** {@code GpuImage}: what one namespace knows about one image. */
@NullMarked
package io.kernelfit.api.image;

import org.jspecify.annotations.NullMarked;
