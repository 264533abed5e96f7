/** Where credentials for a registry come from. */
@NullMarked
package io.kernelfit.scanner.auth;

import org.jspecify.annotations.NullMarked;
