package io.kernelfit.scanner.tree;

import io.kernelfit.core.inventory.CondaRecord;
import io.kernelfit.core.inventory.GpuFile;
import java.util.List;

/** What is remembered of one path in a layer. Most paths have no node. */
public sealed interface Node {

  /** A binary, or an archive of some. Their paths are relative: empty, or {@code !/member}. */
  record Binaries(List<GpuFile> files) implements Node {}

  /** GPU code that cannot be read. It fails the scan unless a later layer removes it. */
  record Damaged(String reason) implements Node {}

  /** A symbolic link, with its target as written. */
  record Symlink(String target) implements Node {}

  /** A hard link to a path that its own layer does not have. */
  record HardLink(String target) implements Node {}

  /** The lines of an ld.so.conf file, without comments. */
  record LoaderConfig(List<String> lines) implements Node {}

  /** A conda record, whose prefix follows from its path. */
  record Conda(CondaRecord record) implements Node {}
}
