package io.kernelfit.scanner.tree;

import java.util.List;
import java.util.SortedMap;

/**
 * What one layer does to a file tree, whatever lies below it.
 *
 * @param removed the paths that its whiteouts delete
 * @param emptied the directories that it marks as opaque
 * @param bytes its size when expanded
 */
public record Layer(
    SortedMap<String, Node> nodes,
    List<String> removed,
    List<String> emptied,
    PathSet paths,
    long bytes) {}
