package io.kernelfit.core.inventory;

import io.kernelfit.core.gpu.CudaVersion;
import io.kernelfit.core.gpu.Vendor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file that holds GPU code, is a part of CUDA, ROCm or a run-time compiler, or loads such a file,
 * directly or through other libraries. Each hard link is a file of its own.
 *
 * @param path absolute, through no symbolic link; a member of an archive is {@code
 *     /app/lib.jar!/native/libx.so}
 * @param soname its ELF {@code DT_SONAME}
 * @param needed its ELF {@code DT_NEEDED} libraries
 * @param runtime the CUDA runtime that it is, links to or has linked in; where only the major
 *     version shows, as in {@code libcudart.so.12}, the minor is 0. Null with the driver API alone
 * @param cpu the host processor as OCI names it ({@code amd64}, {@code arm64}, {@code ppc64le});
 *     empty for bare GPU code
 * @param opens CUDA libraries that it names outside {@code needed}, as for {@code dlopen}
 * @param contains NVIDIA's libraries whose own strings it holds, because it is that library or has
 *     it linked in: {@code cudart}, {@code cublas}, {@code cublasLt}, {@code cudnn}, {@code cufft},
 *     {@code curand}, {@code cusolver}, {@code cusparse}, {@code nccl}, {@code nvrtc}
 * @param compat what it says of itself if it is the {@code libcuda} of a cuda-compat package and
 *     has the note; older ones have only the driver version in their name
 */
public record GpuFile(
    String path,
    long size,
    Kind kind,
    List<GpuModule> modules,
    @Nullable String soname,
    List<String> needed,
    @Nullable CudaVersion runtime,
    String cpu,
    List<String> opens,
    List<String> contains,
    @Nullable CompatNote compat) {

  /** What the bytes are, whatever the name says. */
  public enum Kind {
    EXECUTABLE,
    SHARED_LIBRARY,
    /** A host object file or a static library: input for a linker. */
    OBJECT,
    /** A bare fatbin, cubin, PTX file, bundle or code object. */
    GPU_CODE
  }

  public GpuFile {
    modules = List.copyOf(modules);
    needed = List.copyOf(needed);
    opens = List.copyOf(opens);
    contains = List.copyOf(contains);
  }

  /** A file of which only its code and its links are known. */
  public GpuFile(
      String path,
      long size,
      Kind kind,
      List<GpuModule> modules,
      @Nullable String soname,
      List<String> needed,
      @Nullable CudaVersion runtime) {
    this(path, size, kind, modules, soname, needed, runtime, "", List.of(), List.of(), null);
  }

  /** The same bytes at another path. */
  public GpuFile at(String other) {
    return new GpuFile(
        other, size, kind, modules, soname, needed, runtime, cpu, opens, contains, compat);
  }

  /**
   * The file as one vendor's rules see it: without the other's code, and for AMD without CUDA's
   * facts.
   */
  public GpuFile seenBy(Vendor vendor) {
    List<GpuModule> own = modules.stream().filter(module -> module.vendor() == vendor).toList();
    if (vendor == Vendor.AMD) {
      return new GpuFile(
          path, size, kind, own, soname, needed, null, cpu, List.of(), List.of(), null);
    }
    return own.size() == modules.size()
        ? this
        : new GpuFile(path, size, kind, own, soname, needed, runtime, cpu, opens, contains, compat);
  }
}
