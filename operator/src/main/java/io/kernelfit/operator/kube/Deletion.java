package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;

/** Deletes the object that was looked at, and never a later one of the same name. */
public final class Deletion {
  private Deletion() {}

  /**
   * For a namespaced object outside the core group. Fails with a conflict if its name has been
   * reused.
   */
  public static void exactly(
      KubernetesClient client, HasMetadata object, DeletionPropagation propagation) {
    ObjectMeta metadata = object.getMetadata();
    client.raw(
        String.join(
            "/",
            "/apis",
            object.getApiVersion(),
            "namespaces",
            metadata.getNamespace(),
            object.getPlural(),
            metadata.getName()),
        "DELETE",
        new DeleteOptionsBuilder()
            .withPropagationPolicy(propagation.toString())
            .withNewPreconditions(null, metadata.getUid())
            .build());
  }
}
