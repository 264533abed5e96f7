/** {@code GpuJob}: a Job that runs only on GPUs that its image was built for. */
@NullMarked
package io.kernelfit.api.job;

import org.jspecify.annotations.NullMarked;
