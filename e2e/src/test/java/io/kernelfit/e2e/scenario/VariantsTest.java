package io.kernelfit.e2e.scenario;

import static io.kernelfit.e2e.stage.Program.SM_61;
import static io.kernelfit.e2e.stage.Program.SM_80_PTX;
import static io.kernelfit.e2e.stage.Program.SM_89;
import static io.kernelfit.e2e.stage.Program.SM_90A;
import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.api.job.GpuJobStatus;
import io.kernelfit.e2e.stage.Manifest;
import io.kernelfit.e2e.stage.Program;
import io.kernelfit.e2e.stage.Tenant;

/** Choosing among several builds of one job. */
class VariantsTest extends OnStage {

  private Manifest variants(Program... programs) {
    Manifest manifest = inOwnPool(train(SM_61));
    for (Program program : programs) {
      manifest =
          manifest.with(
              "/spec/variants/-",
              "{name: " + program.tag() + ", images: {main: '" + STAGE.image(program) + "'}}");
    }
    return manifest;
  }

  private GpuJobStatus chosen() {
    return tenant.awaitStatus("train", status -> status.variant != null);
  }

  @Scenario
  void nativeComesBeforeJitAndGapsAreNamed() {
    addOwnNode("H100", "13.0", 1);
    addOwnNode("B200", "13.0", 8);

    tenant.apply(variants(SM_80_PTX, SM_90A));

    GpuJobStatus status = chosen();
    assertThat(status.attempts.getFirst().choice)
        .startsWith("Chose sm_90a: sm_90a is Native on h100")
        .contains("sm_80_ptx is Jit");
    assertThat(status.warnings)
        .anySatisfy(warning ->
            assertThat(warning).contains("No variant covers", "t4").doesNotContain("a100"));
    assertThat(main(tenant.job("train")).getImage())
        .endsWith(STAGE.registry().digest(STAGE.image(SM_90A)));
  }

  @Scenario
  void thenFreeCapacityThenListOrder() {
    addOwnNode("L4", "13.0", 2);
    addOwnNode("H100", "13.0", 2);
    tenant.apply(variants(SM_89, SM_90A).with("/metadata/name", "first"));
    assertThat(node(tenant.awaitBound(Tenant.ofJob("first")))).contains("l4");
    tenant.awaitStatus("first", status -> status.active != null);

    tenant.apply(variants(SM_89, SM_90A));

    assertThat(chosen().variant).isEqualTo("sm_90a");
  }

  @Scenario
  void unschedulablePodsMoveToABuildThatCanStart() {
    tenant.apply(variants(SM_89, SM_90A));
    tenant.awaitUnschedulable(TRAIN);
    assertThat(chosen().variant).isEqualTo("sm_89");

    String hopper = addOwnNode("H100", "13.0", 1);

    assertThat(node(tenant.awaitBound(SECOND))).isEqualTo(hopper);
    assertThat(tenant.jobs()).hasSize(1);
    assertThat(tenant.awaitStatus("train", status -> "sm_90a".equals(status.variant)).failed)
        .isNull();
  }

  @Scenario
  void aFailedBuildGivesWayToAnother() {
    addOwnNode("L4", "13.0", 2);
    String hopper = addOwnNode("H100", "13.0", 1);
    tenant.apply(variants(SM_89, SM_90A));

    kubelet.exit(tenant.awaitBound(TRAIN), 1, NO_KERNEL_IMAGE);

    assertThat(node(tenant.awaitBound(SECOND))).isEqualTo(hopper);
  }

  @Scenario
  void aMissingVariantDoesNotHoldUpOneThatFits() {
    addOwnNode("L4", "13.0", 1);

    tenant.apply(
        variants()
            .with(
                "/spec/variants/-",
                "{name: absent, images: {main: '" + STAGE.registry().host() + "/absent'}}")
            .with("/spec/variants/-", "{name: ada, images: {main: '" + STAGE.image(SM_89) + "'}}"));

    assertThat(chosen().variant).isEqualTo("ada");
    assertThat(chosen().warnings)
        .anyMatch(warning -> warning.startsWith("Variant absent was passed over"));
  }
}
