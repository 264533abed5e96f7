package io.kernelfit.core.gpu;

import java.util.List;

/** A CUDA release, with the newest PTX that its driver reads and that driver's Linux branch. */
public record CudaRelease(CudaVersion version, PtxVersion ptx, int branch) {

  /** Oldest first. From the PTX ISA's release history and the CUDA release notes. */
  public static final List<CudaRelease> ALL =
      List.of(
          row(10, 0, 6, 3, 410),
          row(10, 1, 6, 4, 418),
          row(10, 2, 6, 5, 440),
          row(11, 0, 7, 0, 450),
          row(11, 1, 7, 1, 455),
          row(11, 2, 7, 2, 460),
          row(11, 3, 7, 3, 465),
          row(11, 4, 7, 4, 470),
          row(11, 5, 7, 5, 495),
          row(11, 6, 7, 6, 510),
          row(11, 7, 7, 7, 515),
          row(11, 8, 7, 8, 520),
          row(12, 0, 8, 0, 525),
          row(12, 1, 8, 1, 530),
          row(12, 2, 8, 2, 535),
          row(12, 3, 8, 3, 545),
          row(12, 4, 8, 4, 550),
          row(12, 5, 8, 5, 555),
          row(12, 6, 8, 5, 560),
          row(12, 7, 8, 6, 565),
          row(12, 8, 8, 7, 570),
          row(12, 9, 8, 8, 575),
          row(13, 0, 9, 0, 580),
          row(13, 1, 9, 1, 590),
          row(13, 2, 9, 2, 595),
          row(13, 3, 9, 3, 610),
          row(13, 4, 9, 4, 615));

  private static CudaRelease row(int major, int minor, int ptxMajor, int ptxMinor, int branch) {
    return new CudaRelease(
        new CudaVersion(major, minor), new PtxVersion(ptxMajor, ptxMinor), branch);
  }
}
