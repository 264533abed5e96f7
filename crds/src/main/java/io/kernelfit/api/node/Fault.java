package io.kernelfit.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;

/** Why something did not work, or was not tried. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Fault(Reason reason, String message) {}
