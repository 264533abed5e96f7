package io.kernelfit.scanner.image;

/** One platform's image: the only one, or an entry of an index. */
public record Variant(Platform platform, Descriptor manifest) {}
