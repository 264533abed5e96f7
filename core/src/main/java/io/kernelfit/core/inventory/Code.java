package io.kernelfit.core.inventory;

import io.kernelfit.core.gpu.PtxVersion;
import io.kernelfit.core.gpu.Target;
import org.jspecify.annotations.Nullable;

/**
 * One compilation of a module: a cubin, PTX, link-time IR, a code object or SPIR-V.
 *
 * @param isa for PTX, its version; null for other code, and for declared PTX of unknown version
 * @param zstd whether it is compressed with zstd, which older drivers cannot read; every driver
 *     reads LZ4, so that counts as not compressed
 */
public record Code(Target target, @Nullable PtxVersion isa, boolean zstd) {}
