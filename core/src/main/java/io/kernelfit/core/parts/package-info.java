/**
 * Which code in an image decides: its files sorted into components, and what each needs of its
 * modules.
 */
@NullMarked
package io.kernelfit.core.parts;

import org.jspecify.annotations.NullMarked;
