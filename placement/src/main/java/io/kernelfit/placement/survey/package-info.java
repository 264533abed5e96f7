/** How a pod fits the nodes that exist, and why. */
@NullMarked
package io.kernelfit.placement.survey;

import org.jspecify.annotations.NullMarked;
