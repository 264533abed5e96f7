/** Bindings to NVIDIA's driver libraries, CUDA and NVML. Only child processes load them. */
@NullMarked
package io.kernelfit.agent.driver;

import org.jspecify.annotations.NullMarked;
