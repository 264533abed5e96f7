package io.kernelfit.operator.images;

import io.kernelfit.core.inventory.Inventory;
import java.util.List;
import java.util.Map;

/**
 * What is known of one digest.
 *
 * @param cpus the CPU architectures that it has a Linux build for
 * @param inventories by CPU architecture; empty if it was not scanned
 */
public record ImageRecord(String digest, List<String> cpus, Map<String, Inventory> inventories) {}
