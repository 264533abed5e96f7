/** A throwaway cluster of real programs, for the tests, the demo and the benchmarks. */
@NullMarked
package io.kernelfit.e2e.cluster;

import org.jspecify.annotations.NullMarked;
