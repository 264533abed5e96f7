/** Lists of GPU targets as people type them for nvcc, CMake, PyTorch, conda and XLA. */
@NullMarked
package io.kernelfit.core.archlist;

import org.jspecify.annotations.NullMarked;
