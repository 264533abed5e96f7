/** Results as text for people and as JSON for programs. */
@NullMarked
package io.kernelfit.cli.print;

import org.jspecify.annotations.NullMarked;
