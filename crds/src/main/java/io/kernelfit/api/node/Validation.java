package io.kernelfit.api.node;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of the checks on one GPU. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Validation(
    String time,
    @JsonPropertyDescription("How long it took, with the start of its process.") long millis,
    @JsonPropertyDescription("What failed the GPU, and so its node.") @Nullable Fault fault,
    List<CheckResult> checks,
    @JsonPropertyDescription("Runs in a row in which some check failed.") int failedRuns,
    @JsonPropertyDescription("Bytes read and written by the copy kernel. 0 if it did not run.")
        long bandwidthGBps,
    @JsonPropertyDescription("The most that this GPU ever reached.") long bestBandwidthGBps) {}
