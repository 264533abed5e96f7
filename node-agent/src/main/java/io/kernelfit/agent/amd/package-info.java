/** AMD's GPUs: listed from the kernel's KFD topology, and tried through HIP where it is present. */
@NullMarked
package io.kernelfit.agent.amd;

import org.jspecify.annotations.NullMarked;
