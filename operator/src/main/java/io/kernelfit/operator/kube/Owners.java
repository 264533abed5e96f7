package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.Optional;

/** Owner references. */
public final class Owners {
  private Owners() {}

  public static Optional<OwnerReference> controller(HasMetadata object) {
    return object.getMetadata().getOwnerReferences().stream()
        .filter(owner -> Boolean.TRUE.equals(owner.getController()))
        .findFirst();
  }

  /** The UID of the object's controller, or empty. */
  public static String controllerUid(HasMetadata object) {
    return controller(object).map(OwnerReference::getUid).orElse("");
  }

  public static boolean controls(HasMetadata owner, HasMetadata object) {
    return controllerUid(object).equals(owner.getMetadata().getUid());
  }

  /** A reference that makes {@code owner} an object's controller. */
  public static OwnerReference to(HasMetadata owner) {
    return new OwnerReference(
        owner.getApiVersion(),
        true,
        true,
        owner.getKind(),
        owner.getMetadata().getName(),
        owner.getMetadata().getUid());
  }
}
