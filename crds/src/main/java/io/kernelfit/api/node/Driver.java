package io.kernelfit.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;

/** The host's GPU driver. */
@JsonIgnoreProperties(ignoreUnknown = true)
public record Driver(
    @JsonPropertyDescription("Such as 580.65.06. Empty where there is no NVML.") String version,
    @JsonPropertyDescription("The newest CUDA version that it supports. Empty for AMD's.")
        String cuda) {}
