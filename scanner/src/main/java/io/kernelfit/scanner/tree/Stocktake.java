package io.kernelfit.scanner.tree;

import io.kernelfit.core.inventory.CondaRecord;
import io.kernelfit.core.inventory.GpuFile;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.inventory.Launch;
import io.kernelfit.scanner.binary.GpuLibraries;
import io.kernelfit.scanner.io.ScanException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Picks out of a finished tree what belongs in its inventory. */
public final class Stocktake {
  private final FileTree tree;
  private final SortedMap<String, Node> nodes;
  private final List<GpuFile> binaries = new ArrayList<>();
  private final Map<String, String> links = new HashMap<>();
  private final List<CondaRecord> conda = new ArrayList<>();

  private Stocktake(FileTree tree) {
    this.tree = tree;
    this.nodes = tree.nodes();
  }

  public static Inventory of(FileTree tree, Map<String, String> env, Launch launch)
      throws ScanException {
    return new Stocktake(tree).inventory(env, launch);
  }

  private Inventory inventory(Map<String, String> env, Launch launch) throws ScanException {
    for (Map.Entry<String, Node> entry : nodes.entrySet()) {
      sort(entry.getKey(), entry.getValue());
    }
    SortedMap<String, GpuFile> files = cudaFilesAndTheirUsers();
    links.values().removeIf(target -> !leadsTo(files, target));
    Set<String> libraryDirs = new LinkedHashSet<>();
    addLibraryDirs("/etc/ld.so.conf", libraryDirs, new HashSet<>());
    return new Inventory(
        List.copyOf(files.values()), env, launch, links, List.copyOf(libraryDirs), conda);
  }

  private void sort(String path, Node node) throws ScanException {
    switch (node) {
      case Node.Binaries(List<GpuFile> files) ->
          files.forEach(file -> binaries.add(file.at(path + file.path())));
      case Node.Damaged(String reason) ->
          throw ScanException.corrupt(path + " holds damaged GPU code: " + reason);
      case Node.Symlink _ -> {
        String target = tree.realPath(path);
        if (target != null) {
          links.put(path, target);
        }
      }
      case Node.Conda(CondaRecord record) -> {
        String prefix = PosixPath.clean(path + "/../..");
        conda.add(new CondaRecord(prefix, record.name(), record.version(), record.requires()));
      }
      case Node.HardLink _, Node.LoaderConfig _ -> {}
    }
  }

  private static boolean leadsTo(SortedMap<String, GpuFile> files, String target) {
    String directory = target.equals("/") ? "" : target;
    return files.containsKey(target)
        || !files.subMap(directory + "/", directory + "0").isEmpty()
        || !files.subMap(target + "!/", target + "!0").isEmpty();
  }

  private SortedMap<String, GpuFile> cudaFilesAndTheirUsers() {
    Map<String, List<GpuFile>> users = new HashMap<>();
    Map<String, List<String>> aliases = new HashMap<>();
    links.forEach((link, target) ->
        aliases.computeIfAbsent(target, _ -> new ArrayList<>()).add(PosixPath.name(link)));
    Deque<GpuFile> pending = new ArrayDeque<>();
    for (GpuFile file : binaries) {
      for (String library : file.needed()) {
        users.computeIfAbsent(PosixPath.name(library), _ -> new ArrayList<>()).add(file);
      }
      if (GpuLibraries.matters(file)) {
        pending.add(file);
      }
    }
    TreeMap<String, GpuFile> files = new TreeMap<>();
    while (!pending.isEmpty()) {
      GpuFile file = pending.pop();
      if (files.putIfAbsent(file.path(), file) == null) {
        List<String> names = new ArrayList<>(aliases.getOrDefault(file.path(), List.of()));
        names.add(PosixPath.name(file.path()));
        String soname = file.soname();
        if (soname != null) {
          names.add(soname);
        }
        for (String name : names) {
          pending.addAll(users.getOrDefault(name, List.of()));
          users.remove(name);
        }
      }
    }
    return files;
  }

  /** Every distribution's ld.so.conf includes ld.so.conf.d, so that holds where it is missing. */
  private void addLibraryDirs(String config, Set<String> dirs, Set<String> seen) {
    if (!seen.add(config) || seen.size() > 256) {
      return;
    }
    String real = tree.realPath(config);
    List<String> lines =
        real != null && nodes.get(real) instanceof Node.LoaderConfig(List<String> found)
            ? found
            : seen.size() == 1 ? List.of("include /etc/ld.so.conf.d/*.conf") : List.of();
    for (String line : lines) {
      if (line.startsWith("/")) {
        dirs.add(line);
      } else if (line.matches("include\\s.*")) {
        String glob = line.substring("include".length()).strip();
        String pattern = PosixPath.clean(glob.startsWith("/") ? glob : "/etc/" + glob);
        int star = pattern.indexOf('*');
        String start = star < 0 ? pattern : pattern.substring(0, star);
        String end = pattern.substring(pattern.lastIndexOf('*') + 1);
        for (String path : nodes.subMap(start, start + Character.MAX_VALUE).keySet()) {
          if (path.endsWith(end)) {
            addLibraryDirs(path, dirs, seen);
          }
        }
      }
    }
  }
}
