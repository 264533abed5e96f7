/** What a pod needs of a node, and the affinity that says so. */
@NullMarked
package io.kernelfit.placement.need;

import org.jspecify.annotations.NullMarked;
