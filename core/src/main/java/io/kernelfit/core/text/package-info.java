/**
 * Text that comes from people, images and logs: decoding it, matching it, and showing it safely.
 */
@NullMarked
package io.kernelfit.core.text;

import org.jspecify.annotations.NullMarked;
