package io.kernelfit.core.fit;

import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaDevice;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.inventory.Inventory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Describes images in a few words. */
public final class Images {
  public static final Path TESTDATA = Path.of(System.getProperty("kernelfit.root"), "testdata");

  private Images() {}

  public static CudaDevice gpu(String capability) {
    return gpu(capability, "13.0");
  }

  public static CudaDevice gpu(String capability, String driver) {
    return CudaDevice.of(ComputeCapability.parse(capability), Drivers.parse(driver));
  }

  public static Judgement judge(GpuFile... files) {
    return judge(Workload.PLAIN, files);
  }

  public static Judgement judge(Workload workload, GpuFile... files) {
    return Judge.of(Inventory.of(List.of(files), Map.of()), workload, Catalog.builtIn());
  }

  public static Workload withEnv(Map<String, String> env) {
    return new Workload(env, List.of(), List.of(), List.of(), List.of());
  }

  public static Workload running(String... command) {
    return new Workload(Map.of(), List.of(command), List.of(), List.of(), List.of());
  }

  public static Workload ignoring(List<String> patterns) {
    return new Workload(Map.of(), List.of(), List.of(), patterns, List.of());
  }

  public static Workload requiring(String name) {
    return new Workload(Map.of(), List.of(), List.of(), List.of(), List.of(name));
  }

  /**
   * A file whose name tells its kind. Each line is a group of modules, as "3 .rodata sm_80
   * compute_80 family=cutlass sibling=sm_90 zstd stub", or a fact about the file: "cuda 12.4",
   * "needs libcublas.so.12" or "contains cublas".
   */
  public static GpuFile file(String path, String... lines) {
    CudaVersion runtime = null;
    List<String> needed = new ArrayList<>();
    List<String> contains = new ArrayList<>();
    List<GpuModule> modules = new ArrayList<>();
    for (String line : lines) {
      List<String> words = List.of(line.strip().split(" ", -1));
      switch (words.getFirst()) {
        case "cuda" -> runtime = CudaVersion.parse(words.get(1));
        case "needs" -> needed.addAll(words.subList(1, words.size()));
        case "contains" -> contains.addAll(words.subList(1, words.size()));
        default -> modules.add(module(words, modules.size(), runtime));
      }
    }
    return new GpuFile(
        path, 0, kind(path), modules, null, needed, runtime, "", List.of(), contains, null);
  }

  private static GpuFile.Kind kind(String path) {
    if (path.matches(".*\\.(cubin|ptx|fatbin|hsaco|co|dat)")) {
      return GpuFile.Kind.GPU_CODE;
    }
    if (path.matches(".*\\.[ao]")) {
      return GpuFile.Kind.OBJECT;
    }
    return path.contains(".so") ? GpuFile.Kind.SHARED_LIBRARY : GpuFile.Kind.EXECUTABLE;
  }

  private static GpuModule module(List<String> words, int position, CudaVersion runtime) {
    int count = 1;
    String section = ".nv_fatbin";
    String family = "";
    List<Code> code = new ArrayList<>();
    List<Target> siblings = new ArrayList<>();
    for (String word : words) {
      if (word.matches("[0-9]+")) {
        count = Integer.parseInt(word);
      } else if (word.startsWith(".") || word.startsWith("__")) {
        section = word;
      } else if (word.startsWith("family=")) {
        family = word.substring("family=".length());
      } else if (word.startsWith("sibling=")) {
        siblings.add(Target.parse(word.substring("sibling=".length())));
      } else if (!word.equals("zstd") && !word.equals("stub")) {
        Target target = Target.parse(word);
        boolean versioned = target.form() == Target.Form.PORTABLE && runtime != null;
        code.add(new Code(target, versioned ? Drivers.ptx(runtime) : null, words.contains("zstd")));
      }
    }
    return new GpuModule(
        GpuModule.Packaging.FATBIN,
        section,
        code,
        !words.contains("stub"),
        count,
        position,
        family,
        siblings,
        null);
  }
}
