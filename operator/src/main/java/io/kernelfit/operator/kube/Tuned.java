package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;

/** Marks a reconciler whose controller depends on settings or other beans. */
public interface Tuned<P extends HasMetadata> {

  default boolean enabled() {
    return true;
  }

  void tune(ControllerConfigurationOverrider<P> controller);
}
