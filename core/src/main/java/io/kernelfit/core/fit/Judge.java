package io.kernelfit.core.fit;

import io.kernelfit.core.archlist.ArchList;
import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.gpu.Architecture;
import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Drivers;
import io.kernelfit.core.gpu.Target;
import io.kernelfit.core.host.Compat;
import io.kernelfit.core.host.CondaFloor;
import io.kernelfit.core.host.Requirement;
import io.kernelfit.core.inventory.Code;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.GpuModule;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.load.JitSwitches;
import io.kernelfit.core.parts.Contents;
import io.kernelfit.core.parts.View;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where verdicts begin: from what a scan found, or from what a user declares. */
public final class Judge {
  /** Stands in messages where a file's path would. */
  static final String DECLARED = "the build";

  private Judge() {}

  /**
   * Judges an image.
   *
   * @throws IllegalArgumentException if the workload has a malformed pattern
   */
  public static Judgement of(Inventory inventory, Workload workload, Catalog catalog) {
    View view =
        View.of(
            inventory, workload.env(), workload.command(), workload.mounts(), workload.ignore());
    Contents contents = Contents.of(view, workload.require(), catalog);
    Demands demands =
        new Demands(
            Requirement.of(view.env()),
            Compat.find(inventory, view.files(), view.env()).orElse(null),
            CondaFloor.find(view.conda()).orElse(null),
            JitSwitches.of(view.env()));
    return new ImageJudgement(
        contents, demands, Warnings.of(inventory, workload, contents, demands));
  }

  /**
   * Judges one module that was built for a list of targets.
   *
   * @param toolkit the CUDA release that built it; if null, PTX is taken to be from the first
   *     release that has all the targets
   * @throws IllegalArgumentException if the list is malformed or ambiguous
   */
  public static Judgement declared(
      String archList, @Nullable CudaVersion toolkit, Workload workload) {
    ArchList list = ArchList.parse(archList, toolkit);
    CudaVersion release =
        toolkit != null
            ? toolkit
            : list.targets().stream()
                .map(Architecture::firstToolkit)
                .max(CudaVersion::compareTo)
                .orElseThrow();
    List<Code> code =
        list.targets().stream()
            .map(target ->
                new Code(
                    target,
                    target.form() == Target.Form.PTX ? Drivers.ptx(release) : null,
                    list.zstd()))
            .toList();
    GpuModule module = new GpuModule(GpuModule.Packaging.FATBIN, "", code, true, 1);
    GpuFile file =
        new GpuFile(
            DECLARED, 0, GpuFile.Kind.EXECUTABLE, List.of(module), null, List.of(), toolkit);
    Demands demands =
        new Demands(Requirement.of(workload.env()), null, null, JitSwitches.of(workload.env()));
    return new ImageJudgement(Contents.required(file), demands, list.warnings());
  }
}
