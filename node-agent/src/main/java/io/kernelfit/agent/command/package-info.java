/** The command line of kernelfit-agent. */
@NullMarked
package io.kernelfit.agent.command;

import org.jspecify.annotations.NullMarked;
