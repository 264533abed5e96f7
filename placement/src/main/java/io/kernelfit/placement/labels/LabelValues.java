package io.kernelfit.placement.labels;

import io.kernelfit.core.gpu.Architecture;
import io.kernelfit.core.gpu.Chip;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.CudaRelease;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Gfx;
import io.kernelfit.core.gpu.GpuClass;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The label values that serve the affinity. {@code NotIn} can only name values one by one, so each
 * comes from a finite set, and whatever lies outside the tables gets a value or key that says so.
 */
public final class LabelValues {
  /** Stands for every CPU architecture but amd64 and arm64. */
  public static final String OTHER_CPU = "other";

  private static final ComputeCapability NEWEST = Architecture.ALL.getLast().capability();

  private static final Map<ComputeCapability, Architecture> LISTED =
      Architecture.ALL.stream().collect(Collectors.toMap(Architecture::capability, each -> each));

  private LabelValues() {}

  /** The driver and the CPU: {@code 13.0}, or {@code 12.2-arm64}. */
  public static String host(CudaVersion driver, String cpu) {
    return level(driver) + (cpu.equals("amd64") ? "" : "-" + cpuGroup(cpu));
  }

  /** The host, then the GPU's class unless it is data centre: {@code 13.0-geforce}. */
  public static String gpu(CudaVersion driver, String cpu, GpuClass gpuClass) {
    return host(driver, cpu) + suffix(gpuClass);
  }

  /** A mixed node's architectures, lowest first: {@code 75-89}, or {@code 90a-942}. */
  public static String mixed(List<? extends Chip> chips) {
    return chips.stream()
        .sorted()
        .map(each -> each instanceof Gfx gfx ? gfx.number() : String.valueOf(each.rank()))
        .collect(Collectors.joining("-"));
  }

  public static String cpuGroup(String cpu) {
    return cpu.equals("amd64") || cpu.equals("arm64") ? cpu : OTHER_CPU;
  }

  /**
   * The key that marks a GPU outside the tables: a new architecture, or a known one with a driver,
   * CPU or class that it never came with. Leaving those out keeps the usual affinity short.
   */
  public static Optional<String> outsideTables(CudaDevice device, String cpu) {
    if (device.capability().compareTo(NEWEST) > 0) {
      return Optional.of(LabelKeys.NEWER_SM);
    }
    Architecture known = LISTED.get(device.capability());
    return known != null && exists(known, device, cpu)
        ? Optional.empty()
        : Optional.of(LabelKeys.UNLISTED_SM);
  }

  static GpuClass gpuClass(String value) {
    for (GpuClass gpuClass : GpuClass.values()) {
      if (value.endsWith(suffix(gpuClass))) {
        return gpuClass;
      }
    }
    return GpuClass.DATACENTER;
  }

  private static boolean exists(Architecture architecture, CudaDevice device, String cpu) {
    boolean datacenter = device.gpuClass() == GpuClass.DATACENTER;
    return device.driver().atLeast(architecture.since())
        && switch (architecture.line()) {
          case ANY -> true;
          case DATACENTER -> datacenter;
          case TEGRA -> datacenter && cpu.equals("arm64");
        };
  }

  private static String suffix(GpuClass gpuClass) {
    return gpuClass == GpuClass.DATACENTER ? "" : "-" + gpuClass.name().toLowerCase(Locale.ROOT);
  }

  private static String level(CudaVersion driver) {
    if (driver.compareTo(CudaRelease.ALL.getLast().version()) > 0) {
      return "newer";
    }
    for (CudaRelease release : CudaRelease.ALL.reversed()) {
      if (driver.atLeast(release.version())) {
        return release.version().toString();
      }
    }
    return "older";
  }
}
