/** From a pod's spec to its placement. GpuJobs and plain pods share it. */
@NullMarked
package io.kernelfit.operator.plan;

import org.jspecify.annotations.NullMarked;
