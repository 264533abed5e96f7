/** The admission webhook and its certificates. It answers from the request alone. */
@NullMarked
package io.kernelfit.operator.webhook;

import org.jspecify.annotations.NullMarked;
