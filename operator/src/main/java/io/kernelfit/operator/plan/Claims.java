package io.kernelfit.operator.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fabric8.kubernetes.api.model.APIGroup;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.Json;
import io.kernelfit.operator.kube.Names;
import io.kernelfit.operator.kube.Owners;
import io.kernelfit.placement.affinity.CelCompiler;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** A pod's DRA claims for NVIDIA GPUs. They are read as JSON, so any version of the API will do. */
@Singleton
public final class Claims {
  private static final String GROUP = "resource.k8s.io";
  private static final String TEMPLATE = "ResourceClaimTemplate";

  /**
   * A claim, or a template for one, that asks for GPUs.
   *
   * @param gpuRequests JSON pointers into {@code spec}, to the requests for GPUs
   */
  public record GpuClaim(boolean isTemplate, JsonNode spec, List<String> gpuRequests) {}

  /** A pod names a claim or a template that does not exist yet. */
  static final class MissingClaimException extends Exception {
    MissingClaimException(String kind, String name) {
      super("The " + kind + " " + SafeText.quoted(name) + " does not exist.");
    }
  }

  private final KubernetesClient client;
  private final Cache<String, JsonNode> objects =
      Caffeine.newBuilder().maximumSize(500).expireAfterWrite(Duration.ofSeconds(5)).build();
  private final Cache<String, String> versions =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofMinutes(5)).build();

  Claims(KubernetesClient client) {
    this.client = client;
  }

  /** By the name that the pod gives each. */
  Map<String, GpuClaim> forGpus(String namespace, PodSpec pod) throws MissingClaimException {
    Map<String, GpuClaim> found = new TreeMap<>();
    for (PodResourceClaim claim : pod.getResourceClaims()) {
      boolean isTemplate = claim.getResourceClaimTemplateName() != null;
      String kind = isTemplate ? TEMPLATE : "ResourceClaim";
      String name =
          Objects.toString(
              isTemplate ? claim.getResourceClaimTemplateName() : claim.getResourceClaimName(), "");
      JsonNode spec =
          spec(kind, namespace, name).orElseThrow(() -> new MissingClaimException(kind, name));
      List<String> requests =
          requests(spec, isTemplate ? "/spec/devices/requests" : "/devices/requests").stream()
              .filter(pointer -> isGpuClass(spec.at(pointer).path("deviceClassName").asText()))
              .toList();
      if (!requests.isEmpty()) {
        found.put(claim.getName(), new GpuClaim(isTemplate, spec, requests));
      }
    }
    return found;
  }

  /** Creates a copy of a template whose GPU requests also have a selector, unless it is there. */
  public void createNarrowed(HasMetadata owner, String name, GpuClaim template, String selector) {
    JsonNode spec = template.spec().deepCopy();
    for (String pointer : template.gpuRequests()) {
      ((ObjectNode) spec.at(pointer))
          .withArrayProperty("selectors")
          .addObject()
          .putObject("cel")
          .put("expression", selector);
    }
    String namespace = owner.getMetadata().getNamespace();
    GenericKubernetesResource copy = new GenericKubernetesResource();
    copy.setApiVersion(GROUP + "/" + version());
    copy.setKind(TEMPLATE);
    copy.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(namespace)
            .withName(name)
            .withOwnerReferences(Owners.to(owner))
            .build());
    copy.setAdditionalProperty("spec", spec);
    try {
      api(TEMPLATE).inNamespace(namespace).resource(copy).create();
    } catch (KubernetesClientException e) {
      if (!ApiErrors.isConflict(e)) {
        throw e;
      }
    }
  }

  /**
   * A request names its class itself (v1beta1), under {@code exactly}, or in each of {@code
   * firstAvailable}.
   */
  private static List<String> requests(JsonNode spec, String list) {
    List<String> pointers = new ArrayList<>();
    for (int i = 0; i < spec.at(list).size(); i++) {
      String request = list + "/" + i;
      pointers.addAll(List.of(request, request + "/exactly"));
      for (int j = 0; j < spec.at(request + "/firstAvailable").size(); j++) {
        pointers.add(request + "/firstAvailable/" + j);
      }
    }
    return pointers;
  }

  private boolean isGpuClass(String name) {
    return name.equals(CelCompiler.DRIVER)
        || name.equals("mig.nvidia.com")
        || spec("DeviceClass", "", name)
            .filter(spec -> spec.path("selectors").toString().contains(CelCompiler.DRIVER))
            .isPresent();
  }

  private Optional<JsonNode> spec(String kind, String namespace, String name) {
    String key = kind + "/" + namespace + "/" + name;
    JsonNode spec = objects.getIfPresent(key);
    if (spec == null && Names.isObjectName(name)) {
      GenericKubernetesResource object =
          (namespace.isEmpty() ? api(kind) : api(kind).inNamespace(namespace)).withName(name).get();
      if (object != null) {
        spec = Json.tree(object).path("spec");
        objects.put(key, spec);
      }
    }
    return Optional.ofNullable(spec);
  }

  private MixedOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      api(String kind) {
    return client.genericKubernetesResources(
        new ResourceDefinitionContext.Builder()
            .withGroup(GROUP)
            .withVersion(version())
            .withKind(kind)
            .withNamespaced(!kind.equals("DeviceClass"))
            .build());
  }

  private String version() {
    return versions.get(
        GROUP,
        _ -> {
          APIGroup group = client.getApiGroup(GROUP);
          return group == null ? "v1" : group.getPreferredVersion().getVersion();
        });
  }
}
