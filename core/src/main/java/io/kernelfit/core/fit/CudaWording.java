package io.kernelfit.core.fit;

import io.kernelfit.core.gpu.Architecture;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.PtxVersion;
import io.kernelfit.core.gpu.Target.Form;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.load.CudaLoader;
import io.kernelfit.core.parts.Component;
import io.kernelfit.core.parts.Outcome;
import java.util.Objects;
import java.util.Optional;

/** The words for CUDA code. */
record CudaWording(Component component, Outcome outcome, CudaLoader loader) implements Wording {
  @Override
  public String fact() {
    String file = Explanation.path(outcome.file().path());
    String driver = "driver " + Drivers.describe(loader.device().driver());
    return switch (outcome.load()) {
      case NATIVE ->
          file
              + taken(Form.MACHINE)
                  .map(code -> " has " + code.target())
                  .orElse(" has machine code for " + gpu());
      case JIT ->
          file
              + " has no machine code "
              + (loader.switches().force() ? "that CUDA_FORCE_PTX_JIT allows" : "for " + gpu())
              + ", so the driver compiles "
              + ptx();
      case NO_CODE, FOREIGN_PTX, UNLINKED, PART_UNLINKED, HIP_TOO_OLD ->
          file
              + " has "
              + Wording.built(component, module())
              + " only"
              + (isForced() ? ", and CUDA_FORCE_PTX_JIT rules out machine code" : "");
      case JIT_DISABLED ->
          file + " needs " + ptx() + " compiled, which CUDA_DISABLE_PTX_JIT forbids";
      case JIT_BROKEN ->
          file + " needs " + ptx() + " compiled, and the driver's PTX compiler does not work";
      case PTX_TOO_NEW ->
          file
              + " needs "
              + ptx()
              + " compiled, which is ISA "
              + isa()
              + ", and "
              + driver
              + " reads up to "
              + Drivers.ptx(loader.device().driver());
      case ZSTD_TOO_NEW -> file + " is compressed with zstd, which " + driver + " cannot read";
      case CUBIN_TOO_NEW ->
          file
              + " was compiled by CUDA "
              + toolkit().major()
              + ", which "
              + driver
              + " is too old for";
      case RUNTIME_TOO_NEW ->
          file + " needs CUDA " + runtime() + ", which " + driver + " is too old for";
    };
  }

  @Override
  public String fix() {
    return switch (outcome.load()) {
      case NATIVE, JIT, NO_CODE, FOREIGN_PTX, UNLINKED, PART_UNLINKED, HIP_TOO_OLD ->
          isForced() ? "unset CUDA_FORCE_PTX_JIT" : rebuild();
      case JIT_DISABLED -> "unset CUDA_DISABLE_PTX_JIT, or " + rebuild();
      case JIT_BROKEN -> "repair the driver's libnvidia-ptxjitcompiler, or " + rebuild();
      case PTX_TOO_NEW ->
          upgrade(Drivers.firstReading(isa()))
              + (isForced() ? "unset CUDA_FORCE_PTX_JIT" : rebuild());
      case ZSTD_TOO_NEW -> upgrade(Drivers.ZSTD) + "rebuild with --compress-mode=speed";
      case CUBIN_TOO_NEW, RUNTIME_TOO_NEW ->
          upgrade(Drivers.firstRunning(toolkit())) + "use a build for CUDA " + olderToolkit();
    };
  }

  private String rebuild() {
    int sm = gpu().sm();
    String release = "";
    Architecture known = Architecture.of(gpu()).orElse(null);
    CudaVersion used = outcome.module() == null ? null : outcome.module().toolkit();
    used = used == null ? outcome.file().runtime() : used;
    if (known != null && used != null && used.major() >= 10) {
      if (known.since().major() > used.major()
          || (used.minor() > 0 && !used.atLeast(known.since()))) {
        // CUDA 12.7 was a driver without a toolkit.
        release = " (CUDA " + known.since().toString().replace("12.7", "12.8") + " or later)";
      } else if (!known.compiledBy(new CudaVersion(used.major(), 99))) {
        release = " (before CUDA " + (sm < 35 ? 11 : sm < 50 ? 12 : 13) + ")";
      }
    }
    return component.known()
        ? "use a build of " + component.name() + " with sm_" + sm + release
        : "rebuild with -gencode arch=compute_" + sm + ",code=sm_" + sm + release;
  }

  private boolean isForced() {
    return loader.switches().force() && taken(Form.MACHINE).isPresent();
  }

  private Optional<Code> taken(Form form) {
    return Optional.ofNullable(outcome.module()).map(module -> loader.pick(module, form));
  }

  private String ptx() {
    return taken(Form.PORTABLE).map(code -> "its " + code.target() + " PTX").orElse("its PTX");
  }

  /** Linked with -rdc, the PTX is in the file's other modules. */
  private PtxVersion isa() {
    return taken(Form.PORTABLE)
        .map(Code::isa)
        .or(() ->
            outcome.file().modules().stream()
                .map(module -> loader.pick(module, Form.PORTABLE))
                .filter(Objects::nonNull)
                .map(Code::isa)
                .filter(Objects::nonNull)
                .max(PtxVersion::compareTo))
        .orElseThrow();
  }

  private CudaVersion toolkit() {
    CudaVersion toolkit =
        outcome.module() == null ? outcome.file().runtime() : outcome.module().toolkit();
    return toolkit == null ? loader.device().driver() : toolkit;
  }

  private String runtime() {
    return toolkit().minor() == 0 ? String.valueOf(toolkit().major()) : toolkit().toString();
  }

  private String olderToolkit() {
    CudaVersion driver = loader.device().driver();
    return driver.major() >= 11 ? String.valueOf(driver.major()) : driver.toString();
  }

  private GpuModule module() {
    return Objects.requireNonNull(outcome.module());
  }

  private ComputeCapability gpu() {
    return loader.device().capability();
  }

  private static String upgrade(CudaVersion driver) {
    return "upgrade the driver to " + Drivers.describe(driver) + " or later, or ";
  }
}
