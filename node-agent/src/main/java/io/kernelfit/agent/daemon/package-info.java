/** The long-running agent: its loop, what wakes it, and its endpoints. */
@NullMarked
package io.kernelfit.agent.daemon;

import org.jspecify.annotations.NullMarked;
