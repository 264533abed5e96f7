package io.kernelfit.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node's GPUs as its agent last saw them. {@code kernelfit-agent probe} prints the same. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record GpuNodeStatus(
    Phase phase,
    @JsonPropertyDescription("Why the node is in this phase, in one word.") Reason reason,
    String message,
    @JsonPropertyDescription("The GPUs by kind, such as 8x NVIDIA H200.") String products,
    @JsonPropertyDescription("The compute capabilities, lowest first.") String architectures,
    @Nullable Driver driver,
    @JsonPropertyDescription("Why the GPUs cannot be listed. Those shown are the last known.")
        @Nullable Fault fault,
    @JsonPropertyDescription("Each GPU or MIG slice.") List<GpuStatus> gpus,
    @JsonPropertyDescription("When a run last ended with every GPU validated.")
        @Nullable String lastPassed,
    @JsonPropertyDescription("The boot that these results belong to.") String bootId,
    @JsonPropertyDescription("The last value of kernelfit.io/revalidate that was taken up.")
        String request,
    @JsonPropertyDescription("Until when a missing driver is still put down to maintenance.")
        @Nullable String graceUntil) {}
