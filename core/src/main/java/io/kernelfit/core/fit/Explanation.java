package io.kernelfit.core.fit;

import io.kernelfit.core.fit.Assessment.Finding;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.load.Loader;
import io.kernelfit.core.parts.Component;
import io.kernelfit.core.parts.Contents;
import io.kernelfit.core.parts.FileNames;
import io.kernelfit.core.text.Glob;
import io.kernelfit.core.text.SafeText;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Puts an assessment into words.
 *
 * @param aside ends the reason
 */
record Explanation(Contents contents, Loader loader, String aside) {
  private static final int MAX_FILES = 20;

  Fit of(Assessment assessment) {
    if (assessment.deciding().isEmpty()) {
      return nothingToJudge();
    }
    Verdict verdict = assessment.verdict();
    Finding first = assessment.deciding().getFirst();
    Wording wording = Wording.of(first.component(), first.outcome(), loader);
    List<String> files =
        assessment.deciding().stream()
            .map(finding -> finding.outcome().file().path())
            .filter(path -> !path.equals(Judge.DECLARED))
            .distinct()
            .toList();
    String fact = wording.fact() + others(files.size() - 1);
    String reason =
        switch (verdict) {
          case NATIVE, JIT, INCOMPATIBLE -> fact;
          case PARTIAL ->
              "the main code runs"
                  + (!assessment.jit()
                      ? ""
                      : loader.device().vendor() == Vendor.AMD ? " from SPIR-V" : " from PTX")
                  + ", but not "
                  + optionalParts(assessment)
                  + ": "
                  + fact;
          case UNKNOWN ->
              fact
                  + ", and its bytes do not tell whether the program takes other code in its place";
        };
    return new Fit(
        verdict,
        reason + aside,
        verdict == Verdict.INCOMPATIBLE
            ? loader.error(first.outcome().load(), first.outcome().module())
            : null,
        switch (verdict) {
          case NATIVE -> null;
          case UNKNOWN -> "declare the targets with builtFor (--arch on the command line)";
          case JIT, PARTIAL, INCOMPATIBLE -> wording.fix();
        },
        files.subList(0, Math.min(files.size(), MAX_FILES)),
        verdict == Verdict.INCOMPATIBLE ? ignore(assessment) : List.of());
  }

  /** A long path keeps its end, which names the file. */
  static String path(String path) {
    return SafeText.line(
        path.length() > 200 ? "..." + path.substring(path.length() - 197) : path, 200);
  }

  private Fit nothingToJudge() {
    List<Component> libraries =
        contents.components().stream()
            .filter(component -> component.standing() == Component.Standing.IDLE)
            .toList();
    String reason;
    if (!libraries.isEmpty()) {
      reason =
          "there are GPU libraries ("
              + names(libraries.stream().map(Component::name).toList())
              + ") but no code that uses them";
    } else if (!contents.unused().isEmpty()) {
      reason =
          "the only GPU code is in files that a workload does not load, such as "
              + path(contents.unused().getFirst().path());
    } else {
      reason = "there are no precompiled kernels, link stubs and link-time IR aside";
    }
    return new Fit(
        Verdict.UNKNOWN,
        reason
            + (contents.compilers().isEmpty()
                ? ""
                : "; " + Warnings.compilers(contents) + " may compile some at run time"),
        null,
        "if the code is mounted or installed at start, declare its targets with builtFor (--arch on the command line)",
        libraries.stream()
            .map(library -> library.body().files().getFirst().path())
            .limit(MAX_FILES)
            .toList(),
        List.of());
  }

  private static String optionalParts(Assessment assessment) {
    return names(
        assessment.deciding().stream()
            .map(Finding::component)
            .map(part ->
                (part.standing() == Component.Standing.MAIN ? "all of " : "")
                    + FileNames.base(part.name()))
            .toList());
  }

  private static String names(List<String> all) {
    List<String> names = all.stream().distinct().toList();
    return names.stream()
            .limit(5)
            .map(name -> SafeText.line(name, 80))
            .collect(Collectors.joining(", "))
        + (names.size() > 5 ? " and " + (names.size() - 5) + " more" : "");
  }

  private static String others(int count) {
    return count <= 0 ? "" : count == 1 ? " (and 1 more file)" : " (and " + count + " more files)";
  }

  /** The files themselves, or their directories where they are many. */
  private static List<String> ignore(Assessment assessment) {
    List<String> paths =
        assessment.deciding().stream()
            .flatMap(finding -> finding.component().body().files().stream())
            .map(GpuFile::path)
            .filter(path -> !path.equals(Judge.DECLARED))
            .distinct()
            .toList();
    if (paths.size() <= 8) {
      return paths.stream().map(Glob::escape).toList();
    }
    return paths.stream()
        .map(path ->
            FileNames.packageOf(path).equals(path)
                ? path.substring(0, Math.max(0, path.lastIndexOf('/')))
                : FileNames.packageOf(path))
        .distinct()
        .map(directory -> Glob.escape(directory) + "/**")
        .toList();
  }
}
