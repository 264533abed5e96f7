package io.kernelfit.agent.detect;

import io.kernelfit.api.node.Fault;
import io.kernelfit.api.node.GpuInfo;
import io.kernelfit.core.gpu.Chip;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A GPU or MIG slice as it is now.
 *
 * @param selector its name in {@code CUDA_VISIBLE_DEVICES}. That is its UUID wherever NVML listed
 *     it, since CUDA numbers the devices in another order. AMD's have their number in {@code
 *     ROCR_VISIBLE_DEVICES}.
 * @param minor the N of {@code /dev/nvidiaN}, or -1
 * @param obstacle why it cannot be validated now
 */
public record Gpu(
    GpuInfo info, String selector, int minor, long uncorrectedErrors, @Nullable Fault obstacle) {

  /** The architecture of a GPU that a GpuNode lists. */
  public static Chip chip(GpuInfo info) {
    return Chip.parse(info.capability().replaceFirst(":.*", ""));
  }

  public Chip chip() {
    return chip(info);
  }

  /** Its own UUID, or its parent's. */
  public String wholeUuid() {
    return Objects.requireNonNullElse(info.parent(), info.uuid());
  }
}
