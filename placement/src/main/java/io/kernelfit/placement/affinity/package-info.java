/**
 * Compiles a question about one GPU into node selector expressions, or CEL, that ask it of a node's
 * GPUs.
 */
@NullMarked
package io.kernelfit.placement.affinity;

import org.jspecify.annotations.NullMarked;
