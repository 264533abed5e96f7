/**
 * Whether code runs on a device: the driver's rules for one module, and which of an image's modules
 * decide.
 */
@NullMarked
package io.kernelfit.core.fit;

import org.jspecify.annotations.NullMarked;
