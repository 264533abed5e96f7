/** Reads layers and directories, and works out which files remain when layers are stacked. */
@NullMarked
package io.kernelfit.scanner.tree;

import org.jspecify.annotations.NullMarked;
