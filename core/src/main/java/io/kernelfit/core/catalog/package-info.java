/** What is known about public packages, which their bytes do not show. */
@NullMarked
package io.kernelfit.core.catalog;

import org.jspecify.annotations.NullMarked;
