/**
 * The API group {@code kernelfit.io}. Its types have public fields, so that adding one breaks no
 * client.
 */
@NullMarked
package io.kernelfit.api;

import org.jspecify.annotations.NullMarked;
