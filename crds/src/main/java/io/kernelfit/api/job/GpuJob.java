package io.kernelfit.api.job;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import io.kernelfit.api.Api;

/** A Job that runs only on GPUs that its image was built for. */
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("gpujobs") // Or it is worked out, by regular expressions, for each new instance.
@ShortNames("gj")
@Categories("all")
public class GpuJob extends CustomResource<GpuJobSpec, GpuJobStatus> implements Namespaced {

  @Override
  @JsonDeserialize(using = LenientSpec.class)
  public void setSpec(GpuJobSpec spec) {
    super.setSpec(spec);
  }
}
