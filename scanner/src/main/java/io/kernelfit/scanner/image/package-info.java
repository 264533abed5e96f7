/** Manifests, indexes and configs, and the local places that hold images. */
@NullMarked
package io.kernelfit.scanner.image;

import org.jspecify.annotations.NullMarked;
