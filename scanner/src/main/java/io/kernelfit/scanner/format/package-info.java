/** The versioned forms in which inventories and layers are stored. */
@NullMarked
package io.kernelfit.scanner.format;

import org.jspecify.annotations.NullMarked;
