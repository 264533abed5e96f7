package io.kernelfit.api.node;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.kernelfit.api.Api;

/**
 * The detail behind a Node's labels, under the Node's name. It is also the agent's memory across
 * restarts: deleting it makes the agent start afresh.
 */
@Group(Api.GROUP)
@Version(Api.VERSION)
@AdditionalPrinterColumn(name = "Phase", jsonPath = ".status.phase")
@AdditionalPrinterColumn(name = "GPUs", jsonPath = ".status.products")
@AdditionalPrinterColumn(name = "Arch", jsonPath = ".status.architectures")
@AdditionalPrinterColumn(name = "Driver", jsonPath = ".status.driver.version")
@AdditionalPrinterColumn(name = "CUDA", jsonPath = ".status.driver.cuda")
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.reason")
@AdditionalPrinterColumn(
    name = "Passed",
    jsonPath = ".status.lastPassed",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.message", priority = 1)
public class GpuNode extends CustomResource<Void, GpuNodeStatus> {}
