/**
 * Child processes. All that touches the driver runs in one, so that no fault or hang there stops
 * the agent.
 */
@NullMarked
package io.kernelfit.agent.child;

import org.jspecify.annotations.NullMarked;
