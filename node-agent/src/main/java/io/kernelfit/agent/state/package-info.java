/**
 * What the agent knows about its node, when that must be proved again, and what it amounts to. No
 * Kubernetes calls.
 */
@NullMarked
package io.kernelfit.agent.state;

import org.jspecify.annotations.NullMarked;
