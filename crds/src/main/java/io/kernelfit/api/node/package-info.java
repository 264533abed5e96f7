/** The GpuNode: what a node's agent found and proved about each GPU. */
@NullMarked
package io.kernelfit.api.node;

import org.jspecify.annotations.NullMarked;
