/**
 * Simulated GPUs: in this process for labelling Nodes quickly, and as stand-in driver libraries for
 * the agent's real bindings.
 */
@NullMarked
package io.kernelfit.e2e.gpu;

import org.jspecify.annotations.NullMarked;
