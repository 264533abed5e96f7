package io.kernelfit.placement.pod;

import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import io.kernelfit.api.job.GpuJob;
import io.kernelfit.api.job.GpuJobSpec;

/** A GpuJob that checks an install, and never runs. */
public final class ProbeJob {
  private ProbeJob() {}

  public static GpuJob of(String namespace, PodSpec pod) {
    GpuJob probe = new GpuJob();
    probe.setMetadata(
        new ObjectMetaBuilder()
            .withGenerateName("kernelfit-probe-")
            .withNamespace(namespace)
            .build());
    probe.setSpec(new GpuJobSpec());
    probe.getSpec().setSuspend(true);
    probe.getSpec().setTemplate(new PodTemplateSpec(null, pod));
    return probe;
  }

  /** A pod that asks for one GPU, and that the restricted Pod Security level allows. */
  public static PodSpec pod(String image) {
    return new PodSpecBuilder()
        .withRestartPolicy("Never")
        .withNewSecurityContext()
        .withRunAsNonRoot(true)
        .withNewSeccompProfile()
        .withType("RuntimeDefault")
        .endSeccompProfile()
        .endSecurityContext()
        .addNewContainer()
        .withName("main")
        .withImage(image)
        .withNewSecurityContext()
        .withAllowPrivilegeEscalation(false)
        .withNewCapabilities()
        .withDrop("ALL")
        .endCapabilities()
        .endSecurityContext()
        .withNewResources()
        .addToLimits("nvidia.com/gpu", new Quantity("1"))
        .endResources()
        .endContainer()
        .build();
  }
}
