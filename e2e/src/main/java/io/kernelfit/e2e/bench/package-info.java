/** Benchmarks against a real control plane. Each compares with a baseline from the same run. */
@NullMarked
package io.kernelfit.e2e.bench;

import org.jspecify.annotations.NullMarked;
