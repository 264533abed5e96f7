/**
 * Lists the driver and the GPUs, and watches them for errors, without ever making a CUDA context.
 */
@NullMarked
package io.kernelfit.agent.detect;

import org.jspecify.annotations.NullMarked;
