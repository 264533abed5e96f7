/**
 * The operator at work: a cluster with simulated GPU nodes, a registry with real CUDA programs, and
 * stand-ins for kubelets.
 */
@NullMarked
package io.kernelfit.e2e.stage;

import org.jspecify.annotations.NullMarked;
