/** The kernelfit command: one class for each subcommand, and the options that they share. */
@NullMarked
package io.kernelfit.cli;

import org.jspecify.annotations.NullMarked;
