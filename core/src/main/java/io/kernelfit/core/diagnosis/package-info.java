/** Why a GPU workload failed, from its log alone. */
@NullMarked
package io.kernelfit.core.diagnosis;

import org.jspecify.annotations.NullMarked;
