/** The node label format: a node's GPUs to labels, and back. */
@NullMarked
package io.kernelfit.placement.labels;

import org.jspecify.annotations.NullMarked;
