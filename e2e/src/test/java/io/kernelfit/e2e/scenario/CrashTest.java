package io.kernelfit.e2e.scenario;

import static io.kernelfit.e2e.stage.Program.SM_80_PTX;
import static io.kernelfit.e2e.stage.Program.SM_89;
import static io.kernelfit.e2e.stage.Program.SM_90A;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.kernelfit.api.Api;
import io.kernelfit.api.job.GpuJob;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.e2e.stage.Changes;
import io.kernelfit.e2e.stage.Manifest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/**
 * Kills the operator at random points while jobs relocate and change variant. Nothing is lost or
 * run twice.
 */
class CrashTest extends OnStage {
  private static final long SEED = Long.getLong("kernelfit.seed", 20_260_101);
  private static final int KILLS = Integer.getInteger("kernelfit.kills", 4);
  private static final int INDEXES = 3;

  private final Random random = new Random(SEED);
  private final Set<String> played = new HashSet<>();
  private final List<String> completed = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final List<String> overlaps = new CopyOnWriteArrayList<>();

  @Test
  void everyIndexOfEveryJobSucceedsExactlyOnce() throws InterruptedException {
    addOwnNode("A100", "13.0", 500);
    addOwnNode("L4", "13.0", 500);
    Semaphore writes = new Semaphore(0);
    try (var pods = watchForOverlaps();
        var jobs =
            tenant
                .client()
                .batch()
                .v1()
                .jobs()
                .inNamespace(tenant.namespace())
                .inform(Changes.each(_ -> writes.release()));
        var gpuJobs =
            tenant
                .client()
                .resources(GpuJob.class)
                .inNamespace(tenant.namespace())
                .inform(Changes.each(_ -> writes.release()))) {
      for (int kill = 0; kill < KILLS; kill++) {
        submit(kill);
        STAGE.operator().awaitReady();
        // Counting writes, not time, puts the kill among the operator's steps on any machine.
        writes.drainPermits();
        int steps = 1 + random.nextInt(30);
        Instant limit = Instant.now().plusSeconds(15);
        while (!writes.tryAcquire(steps, 100, TimeUnit.MILLISECONDS)
            && Instant.now().isBefore(limit)) {
          playKubelets();
        }
        STAGE.operator().daemon().restart();
      }
      STAGE.operator().awaitReady();
      addOwnNode("H100", "13.0", 500);
      tenant.awaitTrue(
          "all to finish",
          () -> {
            playKubelets();
            return gpuJobs.getStore().list().stream()
                .allMatch(job ->
                    job.getStatus() != null
                        && Set.of(Phase.Succeeded, Phase.Failed).contains(job.getStatus().phase));
          });
      assertThat(pods.isWatching() && jobs.isWatching()).isTrue();
    }

    names.forEach(name ->
        assertThat(tenant.status(name).phase)
            .as(name + ", seed " + SEED)
            .isEqualTo(Phase.Succeeded));
    assertThat(completed).hasSize(names.size() * INDEXES).doesNotHaveDuplicates();
    assertThat(overlaps).isEmpty();
    assertThat(names).anyMatch(name -> tenant.status(name).attempts.size() > 1);
  }

  private void submit(int round) {
    Manifest relocating =
        inOwnPool(train(SM_80_PTX))
            .pod(
                "/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution",
                "[{weight: 100, preference: {matchExpressions: [{key: kernelfit.io/sm, operator: In, values: ['80']}]}}]");
    Manifest moving =
        inOwnPool(train(SM_89))
            .with("/spec/gpu/minCapability", "'9.0'")
            .with("/spec/variants/-", "{name: ada, images: {}}")
            .with(
                "/spec/variants/-",
                "{name: hopper, images: {main: '" + STAGE.image(SM_90A) + "'}}");
    for (Manifest manifest :
        List.of(
            relocating,
            relocating.pod("/subdomain", "workers"),
            relocating.pod("/restartPolicy", "OnFailure"),
            moving)) {
      String name = "job-" + round + "-" + names.size();
      names.add(name);
      // Its own arguments, so that it learns nothing from the others.
      tenant.apply(
          manifest
              .with("/metadata/name", name)
              .container("/args", "[" + name + "]")
              .with("/spec/backoffLimit", manifest.toString().contains("OnFailure") ? "9" : "0")
              .with("/spec/completionMode", "Indexed")
              .with("/spec/completions", "" + INDEXES)
              .with("/spec/parallelism", "2"));
    }
  }

  /** Index 0 runs anywhere, and the others fail on an A100. */
  private void playKubelets() {
    for (Pod pod : tenant.pods(Api.GPUJOB_LABEL)) {
      String index =
          pod.getMetadata().getAnnotations().get("batch.kubernetes.io/job-completion-index");
      if (!pod.isMarkedForDeletion()
          && node(pod) != null
          && played.add(pod.getMetadata().getUid())) {
        try {
          if (index.equals("0") || !node(pod).contains("a100")) {
            kubelet.exit(pod, 0, "");
            completed.add(pod.getMetadata().getLabels().get(Api.GPUJOB_LABEL) + "/" + index);
          } else if (pod.getSpec().getRestartPolicy().equals("OnFailure")) {
            kubelet.crashLoop(pod, NO_KERNEL_IMAGE);
          } else {
            kubelet.exit(pod, 1, NO_KERNEL_IMAGE);
          }
        } catch (KubernetesClientException e) {
          assertThat(e.getCode()).as("the pod was deleted first").isEqualTo(404);
        }
      }
    }
  }

  /**
   * One watch delivers in order, so a pod must never appear while another Job's pod of its GpuJob
   * lives.
   */
  private SharedIndexInformer<Pod> watchForOverlaps() {
    Map<String, Pod> live = new HashMap<>();
    return tenant
        .client()
        .pods()
        .inNamespace(tenant.namespace())
        .inform(
            new ResourceEventHandler<>() {
              @Override
              public void onAdd(Pod pod) {
                live.values().stream()
                    .filter(
                        other -> gpuJob(other).equals(gpuJob(pod)) && !job(other).equals(job(pod)))
                    .forEach(other ->
                        overlaps.add(
                            other.getMetadata().getName() + " and " + pod.getMetadata().getName()));
                onUpdate(pod, pod);
              }

              @Override
              public void onUpdate(Pod old, Pod pod) {
                live.put(pod.getMetadata().getUid(), pod);
                if (Set.of("Succeeded", "Failed").contains(pod.getStatus().getPhase())) {
                  onDelete(pod, false);
                }
              }

              @Override
              public void onDelete(Pod pod, boolean unknown) {
                live.remove(pod.getMetadata().getUid());
              }
            });
  }

  private static String gpuJob(Pod pod) {
    return pod.getMetadata().getLabels().get(Api.GPUJOB_LABEL);
  }

  private static String job(Pod pod) {
    return pod.getMetadata().getLabels().get("batch.kubernetes.io/controller-uid");
  }
}
