package io.kernelfit.cli.print;

import io.kernelfit.core.fit.Judgement;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.gpu.Chip;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.HipDevice;
import io.kernelfit.core.gpu.HipTarget;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.load.CudaLoader;
import io.kernelfit.core.load.HipLoader;
import io.kernelfit.core.load.HipRuntime;
import io.kernelfit.core.load.JitSwitches;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Component;
import io.kernelfit.core.parts.Contents;
import io.kernelfit.core.parts.Modules;
import io.kernelfit.core.parts.Outcome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An image's components against architectures, each under a driver that is new enough.
 *
 * @param columns the whole image's verdict for each architecture
 */
public record Matrix(List<Result> columns, List<Row> rows) {
  private static final List<Integer> USUAL =
      List.of(61, 70, 75, 80, 86, 89, 90, 100, 103, 120, 121);
  private static final List<Integer> JETSON = List.of(87, 110);

  private static final List<String> USUAL_AMD =
      List.of(
          "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1101", "gfx1200",
          "gfx1201");

  /** One component, with a cell for each column. */
  public record Row(
      String name, String role, List<String> files, List<Target> targets, List<Verdict> cells) {}

  public static Matrix of(Judgement judgement, Inventory inventory) {
    List<Vendor> committed =
        judgement.vendors().stream()
            .filter(vendor -> judgement.contents(vendor).commitment() != Contents.Commitment.NONE)
            .toList();
    List<Vendor> vendors = committed.isEmpty() ? List.of(Vendor.NVIDIA) : committed;
    boolean arm = inventory.files().stream().anyMatch(file -> file.cpu().equals("arm64"));
    List<Result> columns =
        Stream.of(
                Stream.concat(USUAL.stream(), JETSON.stream().filter(_ -> arm))
                    .<Chip>map(ComputeCapability::ofSm),
                USUAL_AMD.stream().map(Chip::parse),
                judgement.targets().stream()
                    .filter(target -> !target.equals(HipTarget.SPIRV))
                    .map(Target::chip)
                    .limit(32))
            .flatMap(chips -> chips)
            .filter(chip ->
                vendors.contains(chip.vendor())
                    && (chip.vendor() == Vendor.AMD || (chip.rank() >= 30 && chip.rank() < 300)))
            .distinct()
            .sorted()
            .map(Chip::toString)
            .map(name -> Result.of(judgement, name, GpuModel.parse(name), null))
            .toList();
    var byName =
        vendors.stream()
            .flatMap(vendor -> judgement.contents(vendor).components().stream())
            .filter(component -> !component.body().ownModules().isEmpty())
            .collect(
                Collectors.groupingBy(
                    component -> List.of(component.name(), component.standing()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return new Matrix(
        columns, byName.values().stream().map(components -> row(components, columns)).toList());
  }

  private static Row row(List<Component> components, List<Result> columns) {
    Component first = components.getFirst();
    return new Row(
        first.name(),
        first.standing().name().toLowerCase(Locale.ROOT),
        components.stream()
            .flatMap(component -> component.body().files().stream())
            .map(GpuFile::path)
            .toList(),
        components.stream()
            .flatMap(component -> component.body().ownModules().stream())
            .flatMap(Modules::targets)
            .distinct()
            .sorted()
            .toList(),
        columns.stream().map(column -> cell(components, column)).toList());
  }

  private static Verdict cell(List<Component> components, Result column) {
    Loader loader =
        switch (column.gpu().under(column.choice().assumed())) {
          case CudaDevice cuda -> new CudaLoader(cuda, JitSwitches.NONE);
          case HipDevice hip -> new HipLoader(hip, HipRuntime.RECENT);
        };
    List<Component> own =
        components.stream()
            .filter(component ->
                component.body().ownModules().getFirst().vendor() == loader.device().vendor())
            .toList();
    if (own.isEmpty()) {
      return Verdict.INCOMPATIBLE;
    }
    Outcome outcome =
        own.stream()
            .map(component -> component.body().on(loader))
            .reduce(Outcome::and)
            .orElseThrow();
    return switch (outcome.gap()) {
      case NONE -> outcome.jit() ? Verdict.JIT : Verdict.NATIVE;
      case OPTIONAL -> Verdict.PARTIAL;
      case UNDECIDED -> Verdict.UNKNOWN;
      case FATAL -> Verdict.INCOMPATIBLE;
    };
  }
}
