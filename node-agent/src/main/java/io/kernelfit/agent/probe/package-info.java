/** Runs the checks on a machine's GPUs through child processes, and says what came of them. */
@NullMarked
package io.kernelfit.agent.probe;

import org.jspecify.annotations.NullMarked;
