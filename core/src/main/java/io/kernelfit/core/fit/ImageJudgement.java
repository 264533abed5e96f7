package io.kernelfit.core.fit;

import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Component;
import io.kernelfit.core.parts.Contents;
import io.kernelfit.core.parts.Modules;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Few driver versions change anything for one image, so a verdict is worked out once for each span
 * between them.
 */
final class ImageJudgement implements Judgement {
  private record Case(ComputeCapability capability, @Nullable CudaVersion step, boolean jit) {}

  private record Answer(Verdict verdict, boolean jit) {}

  private static final Answer REFUSED = new Answer(Verdict.INCOMPATIBLE, false);

  private final Contents contents;
  private final Demands demands;
  private final List<String> warnings;
  private final NavigableSet<CudaVersion> steps = new TreeSet<>();
  private final Map<Case, Answer> answers = new ConcurrentHashMap<>();

  ImageJudgement(Contents contents, Demands demands, List<String> warnings) {
    this.contents = contents;
    this.demands = demands;
    this.warnings = List.copyOf(warnings);
    files().flatMap(file -> file.modules().stream()).flatMap(Loader::steps).forEach(steps::add);
    files()
        .flatMap(file -> Stream.ofNullable(file.runtime()))
        .map(Drivers::firstRunning)
        .forEach(steps::add);
  }

  @Override
  public Verdict verdict(Device device) {
    return answer(device).verdict;
  }

  @Override
  public boolean needsJit(Device device) {
    return answer(device).jit;
  }

  @Override
  public Fit explain(Device device) {
    if (!demands.admit(device)) {
      return HostRefusal.explain(demands, device);
    }
    Loader loader = demands.loader(device);
    return new Explanation(contents, loader, device).of(Assessment.of(contents, loader));
  }

  @Override
  public List<Target> targets() {
    return contents.components().stream()
        .filter(Assessment::isMainCode)
        .flatMap(component -> component.body().ownModules().stream())
        .flatMap(Modules::targets)
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public List<Target> allTargets() {
    return files()
        .flatMap(file -> file.modules().stream())
        .flatMap(Modules::targets)
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public List<String> warnings() {
    return warnings;
  }

  @Override
  public Contents contents() {
    return contents;
  }

  private Answer answer(Device device) {
    if (!demands.admit(device)) {
      return REFUSED;
    }
    Loader loader = demands.loader(device);
    return answers.computeIfAbsent(
        new Case(device.capability(), steps.floor(loader.device().driver()), device.jit()),
        _ -> {
          Assessment assessment = Assessment.of(contents, loader);
          return new Answer(assessment.verdict(), assessment.jit());
        });
  }

  private Stream<GpuFile> files() {
    return contents.components().stream()
        .map(Component::body)
        .flatMap(body -> body.files().stream());
  }
}
