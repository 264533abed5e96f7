/** The scanner's front door: from a source, such as an image reference, to an inventory. */
@NullMarked
package io.kernelfit.scanner;

import org.jspecify.annotations.NullMarked;
