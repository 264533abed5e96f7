package io.kernelfit.api.image;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.kernelfit.api.Api;

/**
 * The scan of an image, and what failures taught about it. Only the operator writes it. It is
 * namespaced, so tenants see nothing of each other's; deleting it clears what was learned.
 */
@Group(Api.GROUP)
@Version(Api.VERSION)
public class GpuImage extends CustomResource<GpuImageSpec, Void> implements Namespaced {}
