/** A client of the OCI distribution API: authentication, retries, mirrors and uploads. */
@NullMarked
package io.kernelfit.scanner.registry;

import org.jspecify.annotations.NullMarked;
