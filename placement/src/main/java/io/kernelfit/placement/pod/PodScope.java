package io.kernelfit.placement.pod;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.kernelfit.api.Api;

/** Which pods are ours to place. The chart's webhook conditions repeat this, to save the call. */
public final class PodScope {
  private static final String MIRROR = "kubernetes.io/config.mirror";

  private PodScope() {}

  /**
   * A pod that may use a GPU, has not opted out, and is not a DaemonSet's, a GpuJob's or a static
   * one.
   */
  public static boolean covers(Pod pod) {
    ObjectMeta metadata = requireNonNullElse(pod.getMetadata(), new ObjectMeta());
    return pod.getSpec() != null
        && GpuResources.mayUseGpu(pod.getSpec())
        && !PodAnnotations.optsOut(metadata.getAnnotations())
        && !metadata.getLabels().containsKey(Api.GPUJOB_LABEL)
        && !metadata.getAnnotations().containsKey(MIRROR)
        && metadata.getOwnerReferences().stream()
            .noneMatch(owner -> "DaemonSet".equals(owner.getKind()));
  }
}
