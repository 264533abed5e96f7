package io.kernelfit.e2e.scenario;

import static io.kernelfit.e2e.stage.Program.SM_89;
import static io.kernelfit.e2e.stage.Program.SM_90A;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.kernelfit.api.Api;
import io.kernelfit.api.GatedPods;
import io.kernelfit.api.job.GpuJobStatus;
import io.kernelfit.e2e.cluster.Cluster;
import io.kernelfit.e2e.cluster.Command;
import io.kernelfit.e2e.cluster.LocalControlPlane;
import io.kernelfit.e2e.gpu.SimulatedGpu;
import io.kernelfit.e2e.gpu.SimulatedNode;
import io.kernelfit.e2e.stage.Manifest;
import io.kernelfit.e2e.stage.OperatorProcess;
import io.kernelfit.e2e.stage.Program;
import io.kernelfit.e2e.stage.Stage;
import io.kernelfit.e2e.stage.Tenant;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/**
 * One fault after another, each during a wave of new GpuJobs and gated pods. None is misplaced,
 * lost or doubled.
 */
class FaultTest {
  private static final int WAVES = 7;
  private static final int JOBS_A_WAVE =
      Math.ceilDiv(Integer.getInteger("kernelfit.jobs", 35), WAVES);

  private Stage stage;
  private Tenant tenant;
  private int submitted;
  private final Map<String, Program> byDigest = new HashMap<>();
  private final Map<String, Program> plainPods = new HashMap<>();
  private final Set<String> checked = new HashSet<>();

  @Test
  void everyJobIsBoundOnceToANodeThatFits() throws Exception {
    Assumptions.assumeFalse(Cluster.isK3s(), "it kills the control plane's processes");
    try (Stage started = new Stage(Cluster.start(), 1000)) {
      stage = started;
      tenant =
          new Tenant(
              stage.cluster(), stage.cluster().newNamespace(Map.of(Api.PLACEMENT, "enabled")));
      tenant.apply(
          Manifest.gpuJob("malformed", stage.image(SM_89))
              .container("/resources/limits/cpu", "{lots: true}"));

      registryStalls();
      tagMovesDuringAScan();
      registryServesACorruptLayer();
      try (OperatorProcess standby = leaderIsKilled()) {
        cacheDiskIsFull(standby);
        controlPlaneRestartsAndWatchesExpire(standby);
        nodeIsReplacedByAnotherKind();
      }

      assertThat(tenant.jobs()).hasSize(submitted);
      assertThat(tenant.pods(Api.GPUJOB_LABEL))
          .extracting(pod -> pod.getMetadata().getLabels().get(Api.GPUJOB_LABEL))
          .hasSize(submitted)
          .doesNotHaveDuplicates();
      assertThat(tenant.pods("app")).hasSize(plainPods.size()).noneMatch(GatedPods::isGated);
      assertThat(tenant.status("malformed").phase).isEqualTo(GpuJobStatus.Phase.Failed);
    }
  }

  private void registryStalls() throws Exception {
    String image = push("stall", SM_89);
    stage.registry().signal("STOP");
    wave(image, SM_89);
    tenant.awaitCondition("job-1", "Scanned", "Scanning");
    stage.registry().signal("CONT");
    settle();
  }

  /** Whichever digest a job got, its affinity must be that digest's. */
  private void tagMovesDuringAScan() throws Exception {
    String image = push("moving", SM_89);
    String next = push("moving-next", SM_90A);
    CompletableFuture<Void> jobs = CompletableFuture.runAsync(() -> wave(image, null));
    stage.registry().copy(next, image);
    jobs.join();
    settle();
  }

  private void registryServesACorruptLayer() throws Exception {
    String image = push("corrupt", SM_90A);
    Path layer = stage.registry().layerFile(image);
    byte[] sound = Files.readAllBytes(layer);
    byte[] corrupt = sound.clone();
    corrupt[corrupt.length / 2] ^= 1;
    Files.write(layer, corrupt);
    wave(image, SM_90A);
    tenant.awaitCondition("job-" + submitted, "Scanned", "ImageCorrupt");
    Files.write(layer, sound);
    settle();
  }

  private OperatorProcess leaderIsKilled() throws Exception {
    OperatorProcess standby = new OperatorProcess(stage.cluster(), _ -> {}).awaitReady();
    assertThat(standby.metric("kernelfit_leader")).isZero();
    wave(push("leader", SM_89), SM_89);
    stage.operator().close();
    wave(stage.image(SM_90A), SM_90A);
    settle();
    assertThat(standby.metric("kernelfit_leader")).isOne();
    return standby;
  }

  /** Root fills a tiny file system. Anybody else can only make every write fail. */
  private void cacheDiskIsFull(OperatorProcess operator) throws Exception {
    Path cache = Files.createDirectories(operator.cacheDirectory());
    boolean mounted =
        Command.of("mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", cache.toString())
                .attempt()
                .status()
            == 0;
    try {
      if (!mounted) {
        Files.move(cache, cache.resolveSibling("old-cache"), StandardCopyOption.ATOMIC_MOVE);
      }
      Files.write(mounted ? cache.resolve("filler") : cache, new byte[4096]);
      wave(push("full", SM_89), SM_89);
      settle();
    } finally {
      Command.of("umount", "--lazy", cache.toString()).attempt();
    }
  }

  /** The operator is frozen meanwhile, so the versions that its watches resume from are gone. */
  private void controlPlaneRestartsAndWatchesExpire(OperatorProcess operator) throws Exception {
    wave(push("restart", SM_90A), SM_90A);
    operator.daemon().signal("STOP");
    wave(stage.image(SM_89), null);
    ((LocalControlPlane) stage.cluster().controlPlane()).restartStorageAndApiServer();
    operator.daemon().signal("CONT");
    // It may have lost its lease and exited, and a kubelet would start it again.
    try (var _ = operator.keepRunning()) {
      settle();
    }
    operator.awaitReady();
  }

  private void nodeIsReplacedByAnotherKind() throws Exception {
    stage.cluster().kubectl("delete", "node/h100", "gpunode/h100", "--ignore-not-found").run();
    stage.cluster().addNode("h100", 1000);
    SimulatedNode.of("h100", "13.0", List.of(SimulatedGpu.L4)).publish(tenant.client());
    Set<String> before = Set.copyOf(checked);
    wave(stage.image(SM_90A), SM_90A);
    settle();
    assertThat(tenant.pods("!absent"))
        .filteredOn(pod -> !before.contains(pod.getMetadata().getName()))
        .allMatch(pod -> pod.getSpec().getNodeName().equals("h100-r535"));
    tenant.awaitStatus("job-" + submitted, status -> Objects.equals(status.fittingNodes, 1));
  }

  /** An image whose layer no scan has seen. */
  private String push(String name, Program program) throws IOException {
    Path note = Files.writeString(stage.cluster().dir().resolve(name), name);
    String image =
        stage
            .registry()
            .push(name + ":1", "amd64", Map.of("app/train", program.file(), "note", note));
    byDigest.put(stage.registry().digest(image), program);
    return image;
  }

  /** With a program, also one plain pod that must land where that runs. */
  private void wave(String image, Program program) {
    for (int i = 0; i < JOBS_A_WAVE; i++) {
      tenant
          .client()
          .resource(Manifest.gpuJob("job-" + ++submitted, image).toString())
          .inNamespace(tenant.namespace())
          .create();
    }
    if (program != null) {
      plainPods.put("pod-" + submitted, program);
      tenant.apply(Manifest.barePod("pod-" + submitted, image));
    }
  }

  private void settle() {
    Stream.of(SM_89, SM_90A)
        .forEach(program -> byDigest.put(stage.registry().digest(stage.image(program)), program));
    for (Pod pod : tenant.awaitBound("!absent", submitted + plainPods.size())) {
      String name = pod.getMetadata().getName();
      if (checked.add(name)) {
        Program program =
            plainPods.getOrDefault(
                name,
                byDigest.get(
                    pod.getSpec().getContainers().getFirst().getImage().replaceFirst(".*@", "")));
        assertThat(program).as(name).isNotNull();
        assertThat(pod.getSpec().getNodeName())
            .as(name)
            .matches(program == SM_89 ? "l4" : "h100.*");
      }
    }
  }
}
