/** The cluster's GPU nodes and GPU pods, as cached. */
@NullMarked
package io.kernelfit.operator.fleet;

import org.jspecify.annotations.NullMarked;
