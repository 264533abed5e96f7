package io.kernelfit.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.kernelfit.api.Api;
import io.kernelfit.api.job.GpuJob;
import io.kernelfit.api.job.GpuJobSpec;
import io.kernelfit.api.job.GpuOptions;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.placement.need.SpecRules;
import io.kernelfit.placement.pod.GpuResources;
import io.kernelfit.placement.pod.PodAnnotations;
import io.kernelfit.placement.pod.Workloads;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the GPU workloads in Kubernetes manifests, of any kind that embeds a pod's spec or a
 * container.
 */
public final class Manifests {
  public static final int MAX_LENGTH = 32 << 20;
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private Manifests() {}

  /**
   * Reads YAML documents or JSON. Empty if the text has no document at all.
   *
   * @throws IllegalArgumentException naming the line or the object at fault
   */
  public static Optional<List<GpuWorkload>> parse(String text) {
    List<JsonNode> documents = YamlDocuments.parse(text, MAX_LENGTH);
    List<GpuWorkload> workloads = new ArrayList<>();
    documents.forEach(document -> addObject(document, workloads));
    return documents.isEmpty() ? Optional.empty() : Optional.of(workloads);
  }

  private static void addObject(JsonNode object, List<GpuWorkload> workloads) {
    if (object.isArray() || object.path("kind").asText().endsWith("List")) {
      (object.isArray() ? object : object.path("items"))
          .forEach(item -> addObject(item, workloads));
      return;
    }
    if (!object.path("kind").isTextual()) {
      throw new IllegalArgumentException(
          "not a Kubernetes object, since it has no kind: " + SafeText.line(object.toString(), 80));
    }
    JsonNode metadata = object.path("metadata");
    String name =
        object.path("kind").asText()
            + "/"
            + metadata.path("name").asText(metadata.path("generateName").asText());
    String namespace = metadata.path("namespace").textValue();
    try {
      if (object.path("kind").asText().equals("GpuJob")) {
        workloads.add(gpuJob(namespace, name, JSON.convertValue(object, GpuJob.class).getSpec()));
        return;
      }
      if (object.path("apiVersion").asText().startsWith(Api.GROUP + "/")
          && object.path("spec").has("template")) {
        throw new IllegalArgumentException("there is no such kind; write GpuJob");
      }
      List<JsonNode> templates = new ArrayList<>();
      findPods(object, templates);
      for (JsonNode template : templates) {
        PodSpec pod =
            JSON.convertValue(
                template.has("container")
                    ? Map.of("containers", List.of(template.get("container")))
                    : template.get("spec"),
                PodSpec.class);
        Map<String, String> annotations = new HashMap<>();
        template
            .at("/metadata/annotations")
            .forEachEntry((key, value) -> annotations.put(key, value.asText()));
        if (GpuResources.mayUseGpu(pod)) {
          String part = templates.size() > 1 ? " #" + (templates.indexOf(template) + 1) : "";
          workloads.add(
              new GpuWorkload(
                  namespace,
                  name + part,
                  Map.of("", pod),
                  PodAnnotations.options(annotations),
                  false,
                  PodAnnotations.optsOut(annotations)));
        }
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          name + ": " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""), e);
    }
  }

  private static GpuWorkload gpuJob(
      @Nullable String namespace, String name, @Nullable GpuJobSpec spec) {
    if (spec == null || spec.getTemplate() == null || spec.getTemplate().getSpec() == null) {
      throw new IllegalArgumentException(
          spec != null && spec.unreadable != null
              ? spec.unreadable
              : "spec.template.spec is missing");
    }
    SpecRules.check(spec);
    Map<String, PodSpec> builds = new LinkedHashMap<>();
    spec.variants.forEach(variant -> builds.put(variant.name, Workloads.pod(spec, variant.name)));
    return new GpuWorkload(
        namespace,
        name,
        builds.isEmpty() ? Map.of("", Workloads.pod(spec, null)) : builds,
        requireNonNullElse(spec.gpu, new GpuOptions()),
        true,
        false);
  }

  /**
   * A pod or its template has {@code spec.containers}; an Argo Workflows step has {@code
   * container}.
   */
  private static void findPods(JsonNode node, List<JsonNode> templates) {
    if (node.at("/spec/containers").isArray() || node.at("/container/image").isTextual()) {
      templates.add(node);
    } else {
      node.forEach(child -> findPods(child, templates));
    }
  }
}
