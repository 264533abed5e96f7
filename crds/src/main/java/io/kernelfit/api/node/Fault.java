package io.kernelfit.api.node;

/** Why something did not work, or was not tried. */
public record Fault(Reason reason, String message) {}
