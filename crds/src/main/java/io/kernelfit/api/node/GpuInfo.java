package io.kernelfit.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

/** What a GPU or a MIG slice is. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record GpuInfo(
    String uuid,
    @JsonPropertyDescription("The GPU's number in nvidia-smi, or in ROCm's order.") int index,
    String name,
    @JsonPropertyDescription(
            "The compute capability, such as 8.9, or AMD's target ID, such as gfx942:sramecc+:xnack-.")
        String capability,
    @JsonPropertyDescription(
            "geforce, workstation or datacenter. AMD's are discrete or integrated.")
        String gpuClass,
    @JsonPropertyDescription("A slice's own memory. 0 where it cannot be read.") long memoryMiB,
    @JsonPropertyDescription("For a MIG slice, the UUID of its GPU.") @Nullable String parent) {}
