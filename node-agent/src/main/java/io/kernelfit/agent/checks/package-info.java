/**
 * The checks that run on one GPU, inside a child process. Each compares the GPU's output with the
 * host's, from fresh random input.
 */
@NullMarked
package io.kernelfit.agent.checks;

import org.jspecify.annotations.NullMarked;
