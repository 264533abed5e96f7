package io.kernelfit.e2e.scenario;

import static io.kernelfit.e2e.stage.Program.GFX1100;
import static io.kernelfit.e2e.stage.Program.GFX942;
import static io.kernelfit.e2e.stage.Program.SM_61;
import static io.kernelfit.e2e.stage.Program.SM_89;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.kernelfit.api.Api;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.e2e.gpu.SimulatedGpu;
import io.kernelfit.e2e.gpu.SimulatedNode;
import io.kernelfit.e2e.stage.Manifest;
import io.kernelfit.e2e.stage.Tenant;
import io.kernelfit.placement.labels.LabelKeys;
import io.kernelfit.placement.pod.GpuResources;
import java.util.List;
import java.util.Map;

/** HIP images on AMD's nodes, through the same pipeline. */
class AmdTest extends OnStage {
  @Override
  Map<String, String> namespaceLabels() {
    return Map.of(Api.PLACEMENT, "enabled");
  }

  @Scenario
  void aHipImageLandsOnlyOnItsProcessor() {
    tenant.apply(train(GFX1100).on(Vendor.AMD));

    assertThat(admittedNodes("train")).containsExactly("rx7900");
    assertThat(node(tenant.awaitBound(TRAIN))).isEqualTo("rx7900");
    assertThat(tenant.awaitStatus("train", status -> status.fittingNodes != null).nodeKinds)
        .anySatisfy(kind ->
            assertThat(kind.message)
                .startsWith("/app/train has gfx1100 only; rebuild with --offload-arch=gfx942"))
        .noneMatch(kind -> kind.kind.equals("a100"));
  }

  @Scenario
  void anOverrideIsJudgedAsTheRuntimeWouldTakeIt() {
    tenant.apply(
        train(GFX1100)
            .on(Vendor.AMD)
            .container("/env", "[{name: HSA_OVERRIDE_GFX_VERSION, value: 11.0.2}]"));

    assertThat(tenant.awaitCondition("train", "Placeable", "NoNodeFits"))
        .contains("makes the gfx1100 pass for gfx1102", "other instructions");
  }

  @Scenario
  void theOtherVendorsImageWaitsAndIsToldWhy() {
    tenant.apply(train(SM_89).on(Vendor.AMD));
    tenant.apply(train(GFX942).with("/metadata/name", "hip"));

    assertThat(tenant.awaitCondition("train", "Placeable", "NoNodeFits"))
        .contains("has CUDA code (sm_89)", "ask for nvidia.com/gpu");
    assertThat(tenant.awaitCondition("hip", "Placeable", "NoNodeFits"))
        .contains("has HIP code (gfx942)", "ask for amd.com/gpu");
    tenant.awaitUnschedulable(TRAIN);
  }

  @Scenario
  void aVariantBringsItsOwnResource() {
    tenant.apply(
        train(SM_61)
            .with("/spec/variants/-", "{name: cuda, images: {main: '" + STAGE.image(SM_61) + "'}}")
            .with(
                "/spec/variants/-",
                "{name: hip, images: {main: '"
                    + STAGE.image(GFX942)
                    + "'}, resources: {main: {amd.com/gpu: 2}}}"));

    Pod pod = tenant.awaitBound(TRAIN);

    assertThat(node(pod)).isEqualTo("mi300x");
    assertThat(GpuResources.of(pod.getSpec())).isEqualTo(Map.of("amd.com/gpu", 2L));
  }

  @Scenario
  void aFailureInHipsWordsMovesTheJobToAnotherProcessor() {
    tenant.apply(
        train(GFX942)
            .on(Vendor.AMD)
            .with("/spec/gpu/builtFor", "'gfx942;gfx1100'")
            .with("/spec/backoffLimit", "0")
            .onNodes("rx7900", "mi300x"));
    Pod first = tenant.awaitBound(TRAIN);

    kubelet.exit(first, 1, "RuntimeError: HIP error: invalid device function");

    assertThat(tenant.awaitEvent("GpuJob", "Diagnosed"))
        .contains("HIP error 98 (hipErrorInvalidDeviceFunction)");
    assertThat(List.of(node(first), node(tenant.awaitBound(SECOND))))
        .containsExactlyInAnyOrder("rx7900", "mi300x");
  }

  @Scenario
  void aFailureBesideAnIntegratedGpuBansNoProcessor() {
    String name = tenant.namespace() + "-radeon";
    STAGE.cluster().addNode(name, Vendor.AMD, 1, Map.of("pool", tenant.namespace()));
    STAGE.cluster().kubectl("taint", "node", name, tenant.namespace() + ":NoSchedule").run();
    SimulatedNode.of(name, "", List.of(SimulatedGpu.RX7900)).publish(tenant.client());
    STAGE.cluster().kubectl("label", "node", name, LabelKeys.GFX_INTEGRATED + "=gfx1036").run();
    tenant.apply(
        train(GFX1100)
            .on(Vendor.AMD)
            .pod("/tolerations/-", "{operator: Exists}")
            .onNodes(name, "rx7900"));
    Pod first = tenant.awaitBound(TRAIN);
    assertThat(node(first)).isEqualTo(name);

    kubelet.exit(first, 1, "RuntimeError: HIP error: invalid device function");

    assertThat(admittedNodes("train-r2")).containsExactly("rx7900");
  }

  @Scenario
  void aPlainPodIsPlacedToo() {

    tenant.apply(
        Manifest.job("plain", STAGE.image(GFX942)).on(Vendor.AMD).with("/spec/parallelism", "4"));

    assertThat(Tenant.nodes(tenant.awaitBound(Tenant.ofJob("plain"), 4))).containsOnly("mi300x");
  }
}
