/**
 * Facts about the bytes of an image. They hold no judgement, so a better rule never needs a rescan.
 */
@NullMarked
package io.kernelfit.core.inventory;

import org.jspecify.annotations.NullMarked;
