/** Places, audits and diagnoses the GPU pods that other controllers create. */
@NullMarked
package io.kernelfit.operator.pods;

import org.jspecify.annotations.NullMarked;
