/** Runs at build time only: what the CRDs need that annotations cannot say. */
@NullMarked
package io.kernelfit.api.schema;

import org.jspecify.annotations.NullMarked;
