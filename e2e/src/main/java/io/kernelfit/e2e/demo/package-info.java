/** What `make demo` and `make demo-up` run. */
@NullMarked
package io.kernelfit.e2e.demo;

import org.jspecify.annotations.NullMarked;
