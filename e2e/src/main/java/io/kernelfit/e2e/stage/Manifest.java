package io.kernelfit.e2e.stage;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.kernelfit.core.gpu.Vendor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;

/** A Kubernetes object, built by setting pieces of YAML at JSON pointers. */
public record Manifest(ObjectNode tree, String podPath) {
  private static final YAMLMapper YAML = new YAMLMapper();

  public static Manifest gpuJob(String name, String image) {
    return workload("kernelfit.io/v1alpha1", "GpuJob", name, "/spec/template", image)
        .pod("/restartPolicy", "Never");
  }

  public static Manifest job(String name, String image) {
    return workload("batch/v1", "Job", name, "/spec/template", image)
        .pod("/restartPolicy", "Never")
        .labelled(name);
  }

  public static Manifest barePod(String name, String image) {
    return workload("v1", "Pod", name, "", image).labelled(name);
  }

  /** A Deployment, StatefulSet or DaemonSet. */
  public static Manifest app(String kind, String name, String image) {
    return workload("apps/v1", kind, name, "/spec/template", image)
        .labelled(name)
        .with("/spec/selector/matchLabels/app", name);
  }

  public static Manifest cronJob(String name, String image, String schedule) {
    return workload("batch/v1", "CronJob", name, "/spec/jobTemplate/spec/template", image)
        .labelled(name)
        .pod("/restartPolicy", "Never")
        .with("/spec/schedule", "'" + schedule + "'");
  }

  private static Manifest workload(
      String apiVersion, String kind, String name, String podPath, String image) {
    return new Manifest(
            YAML.createObjectNode().put("apiVersion", apiVersion).put("kind", kind), podPath)
        .with("/metadata/name", name)
        .pod(
            "/containers",
            "[{name: main, image: '" + image + "', resources: {limits: {nvidia.com/gpu: 1}}}]");
  }

  private Manifest labelled(String app) {
    return with(podPath + "/metadata/labels/app", app);
  }

  /** Sets a value. A pointer that ends in {@code /-} appends to a list. */
  public Manifest with(String pointer, String yaml) {
    try {
      ObjectNode copy = tree.deepCopy();
      JsonPointer path = JsonPointer.compile(pointer);
      String last = path.last().getMatchingProperty();
      if (last.equals("-")) {
        ArrayNode list = copy.withArray(path.head());
        list.add(YAML.readTree(yaml));
      } else {
        copy.withObject(path.head()).set(last, YAML.readTree(yaml));
      }
      return new Manifest(copy, podPath);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sets a value in the pod's spec. */
  public Manifest pod(String pointer, String yaml) {
    return with(podPath + "/spec" + pointer, yaml);
  }

  public Manifest podAnnotations(String yaml) {
    return with(podPath + "/metadata/annotations", yaml);
  }

  /** Sets a value in the first container. */
  public Manifest container(String pointer, String yaml) {
    return pod("/containers/0" + pointer, yaml);
  }

  /** Makes the first container ask for one GPU of this vendor. */
  public Manifest on(Vendor vendor) {
    return container("/resources/limits", "{" + vendor.resource() + ": 1}");
  }

  /** Allows only these nodes, and prefers the first. */
  public Manifest onNodes(String... nodes) {
    String hostname =
        "{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}";
    String first = "{weight: 100, preference: " + hostname.formatted(nodes[0]) + "}";
    return pod(
            "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/-",
            hostname.formatted(String.join(",", nodes)))
        .pod(
            "/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution",
            "[" + String.join(",", Collections.nCopies(nodes.length > 1 ? 9 : 0, first)) + "]");
  }

  @Override
  public String toString() {
    return tree.toString();
  }
}
