package io.kernelfit.agent.publish;

import java.time.Duration;

/**
 * Which taints the agent keeps.
 *
 * @param onFailure whether a failed node is tainted, which also stops pods that we do not place
 * @param startupDeadline the age of a Node at which its startup taint is lifted without a pass
 */
public record TaintPolicy(boolean onFailure, Duration startupDeadline) {}
