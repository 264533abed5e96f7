/**
 * What a pod's spec says about its GPUs: which containers get one, how they run, and the user's
 * options.
 */
@NullMarked
package io.kernelfit.placement.pod;

import org.jspecify.annotations.NullMarked;
