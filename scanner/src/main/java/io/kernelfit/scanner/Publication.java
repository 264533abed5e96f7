package io.kernelfit.scanner;

import io.kernelfit.scanner.image.Platform;
import io.kernelfit.scanner.io.Digest;

/** An inventory that was attached to one platform's manifest, the {@code subject}. */
public record Publication(Platform platform, Digest subject, Digest record) {}
