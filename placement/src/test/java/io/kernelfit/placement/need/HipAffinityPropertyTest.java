package io.kernelfit.placement.need;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.catalog.Catalog;
import io.kernelfit.core.fit.Judge;
import io.kernelfit.core.fit.Judgement;
import io.kernelfit.core.fit.Verdict;
import io.kernelfit.core.fit.Workload;
import io.kernelfit.core.gpu.Gfx;
import io.kernelfit.core.gpu.GpuModel;
import io.kernelfit.core.gpu.HipDevice;
import io.kernelfit.core.gpu.Modes;
import io.kernelfit.core.gpu.Modes.Mode;
import io.kernelfit.core.gpu.Vendor;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.placement.affinity.Expressions;
import io.kernelfit.placement.affinity.NodeSelectors;
import io.kernelfit.placement.labels.NodeLabels;
import io.kernelfit.placement.labels.NodeProfile;
import io.kernelfit.placement.labels.NodeProfile.Gpu;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The affinity against AMD's fit rules, over seeded random builds, variables and nodes. */
class HipAffinityPropertyTest {
  private static final List<String> PROCESSORS =
      List.of(
          "gfx803", "gfx906", "gfx90a", "gfx90c", "gfx942", "gfx950", "gfx1030", "gfx1032",
          "gfx1100", "gfx1201");
  private static final List<String> OTHERS =
      List.of(
          "gfx90a:xnack-",
          "gfx90a:xnack+",
          "gfx906:sramecc-",
          "gfx942:sramecc+:xnack-",
          "gfx9-4-generic",
          "gfx10-3-generic",
          "amdgcnspirv",
          "sm_90");
  private static final List<Map<String, String>> ENVIRONMENTS =
      List.of(
          Map.of(),
          Map.of(),
          Map.of(),
          Map.of("HSA_XNACK", "1"),
          Map.of("HSA_OVERRIDE_GFX_VERSION", "10.3.0"));

  private final Random random = new Random(942);

  @Test
  void aNodeIsAdmittedExactlyWhenEveryGpuFits() {
    int[] admitted = new int[5];
    for (int i = 0; i < 300; i++) {
      String builtFor =
          IntStream.range(0, 1 + random.nextInt(8))
              .mapToObj(_ -> pick(random.nextInt(3) == 0 ? OTHERS : PROCESSORS))
              .collect(Collectors.joining(";"));
      Workload workload =
          new Workload(pick(ENVIRONMENTS), List.of(), List.of(), List.of(), List.of());
      Judgement judgement =
          i == 0
              ? Judge.of(Inventory.of(List.of(), Map.of()), workload, Catalog.builtIn())
              : Judge.declared(builtFor, null, workload);
      var required = placement(judgement).required();
      for (int n = 0; n < 200; n++) {
        NodeProfile node = node();
        boolean runs =
            node.devices().stream()
                .allMatch(device -> judgement.verdict(device) != Verdict.INCOMPATIBLE);
        boolean admits = NodeSelectors.all(required, NodeLabels.of(node));
        if (admits || node.chips().size() <= 3) {
          assertThat(admits)
              .as(() ->
                  builtFor + workload.env() + NodeLabels.of(node) + Expressions.describe(required))
              .isEqualTo(runs);
        }
        admitted[node.chips().size()] += admits ? 1 : 0;
      }
    }
    assertThat(admitted[1]).isGreaterThan(2000);
    assertThat(admitted[3]).isGreaterThan(200);
  }

  @Test
  void aPodThatAsksForAmdGoesToNoNvidiaNode() {
    NodeProfile h100 =
        new NodeProfile(
            List.of(new Gpu("h100", GpuModel.parse("H100").device(), 1)),
            "amd64",
            NodeProfile.Validation.TRUE,
            Set.of());

    for (String builtFor : List.of("sm_90;gfx942", "sm_90", "amdgcnspirv")) {
      assertThat(
              NodeSelectors.all(
                  placement(Judge.declared(builtFor, null, Workload.PLAIN)).required(),
                  NodeLabels.of(h100)))
          .isFalse();
    }
  }

  private static Placement placement(Judgement judgement) {
    return new Placement(
        new Needs(
            List.of(
                new ContainerNeed(
                    "main",
                    Vendor.AMD,
                    Map.of(ContainerNeed.ANY_CPU, judgement),
                    List.of(),
                    List.of())),
            Limits.NONE,
            null));
  }

  private NodeProfile node() {
    Mode xnack = Mode.of(random.nextInt(4) == 0);
    List<Gpu> gpus = new ArrayList<>();
    for (int count = 1 + random.nextInt(4); count > 0; count--) {
      Gfx chip = Gfx.parse(pick(PROCESSORS));
      Modes modes =
          new Modes(
              chip.hasSramecc() ? Mode.of(random.nextInt(4) > 0) : Mode.UNSTATED,
              chip.hasXnack() ? xnack : Mode.UNSTATED);
      gpus.add(new Gpu("", new HipDevice(chip, modes), 1));
    }
    return new NodeProfile(gpus, "amd64", NodeProfile.Validation.PENDING, Set.of());
  }

  private <T> T pick(List<T> all) {
    return all.get(random.nextInt(all.size()));
  }
}
