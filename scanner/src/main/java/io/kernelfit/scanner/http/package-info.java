/** HTTP with private CAs, proxies, time limits and rules on which addresses may be dialled. */
@NullMarked
package io.kernelfit.scanner.http;

import org.jspecify.annotations.NullMarked;
