/**
 * Resolves and scans images in the background, with the asker's credentials, and keeps the results
 * as GpuImages.
 */
@NullMarked
package io.kernelfit.operator.images;

import org.jspecify.annotations.NullMarked;
