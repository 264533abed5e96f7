/**
 * Watches over the node agents: notices those that are silent, and keeps one shared fault from
 * failing the fleet.
 */
@NullMarked
package io.kernelfit.operator.nodes;

import org.jspecify.annotations.NullMarked;
