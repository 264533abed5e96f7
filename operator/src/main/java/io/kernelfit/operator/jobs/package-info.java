/** The GpuJob reconciler: one Job for each attempt, and a status that explains it. */
@NullMarked
package io.kernelfit.operator.jobs;

import org.jspecify.annotations.NullMarked;
