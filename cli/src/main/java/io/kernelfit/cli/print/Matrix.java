package io.kernelfit.cli.print;

import io.kernelfit.core.fit.Judgement;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.load.JitSwitches;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Component;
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

  /** One component, with a cell for each column. */
  public record Row(
      String name, String role, List<String> files, List<Target> targets, List<Verdict> cells) {}

  public static Matrix of(Judgement judgement, Inventory inventory) {
    boolean arm = inventory.files().stream().anyMatch(file -> file.cpu().equals("arm64"));
    List<Result> columns =
        Stream.of(
                USUAL.stream(),
                JETSON.stream().filter(_ -> arm),
                judgement.targets().stream().map(target -> target.capability().sm()).limit(32))
            .flatMap(numbers -> numbers)
            .filter(sm -> sm >= 30 && sm < 300)
            .distinct()
            .sorted()
            .map(sm -> ComputeCapability.ofSm(sm).toString())
            .map(capability -> Result.of(judgement, capability, GpuModel.parse(capability), null))
            .toList();
    var byName =
        judgement.contents().components().stream()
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
    Loader loader = new Loader(column.gpu().under(column.choice().assumed()), JitSwitches.NONE);
    Outcome outcome =
        components.stream()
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
