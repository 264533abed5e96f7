package io.kernelfit.e2e.scenario;

import static io.kernelfit.e2e.stage.Program.SM_89;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobSpec;
import io.kernelfit.api.job.GpuJobStatus;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.e2e.stage.Manifest;
import java.util.List;
import java.util.Set;

/** A GpuJob behaves as a Job does. */
class JobSemanticsTest extends OnStage {

  @Scenario
  void anIndexedJobRunsToCompletionAndKubectlCanWaitForIt() {
    tenant.apply(
        train(SM_89)
            .with("/spec/completionMode", "Indexed")
            .with("/spec/completions", "2")
            .with("/spec/parallelism", "2"));
    List<Pod> pods = tenant.awaitBound(TRAIN, 2);
    pods.forEach(kubelet::start);
    tenant.awaitPhase("train", Phase.Running);

    pods.forEach(pod -> kubelet.exit(pod, 0, ""));

    tenant.kubectl("wait", "--for=condition=Complete", "gpujob/train", "--timeout=2m").run();
    GpuJobStatus status = tenant.status("train");
    assertThat(status.phase).isEqualTo(Phase.Succeeded);
    assertThat(status.completedIndexes).isEqualTo("0,1");
    assertThat(status.completionTime).isNotNull();
  }

  @Scenario
  void suspendAndParallelismFollowEdits() {
    tenant.apply(train(SM_89).with("/spec/suspend", "true").with("/spec/completions", "3"));
    tenant.awaitPhase("train", Phase.Suspended);
    assertThat(tenant.pods(TRAIN)).isEmpty();

    tenant.patch("gpujob/train", "{\"spec\":{\"suspend\":false,\"parallelism\":3}}");
    tenant.awaitBound(TRAIN, 3);
    tenant.patch("gpujob/train", "{\"spec\":{\"suspend\":true}}");

    tenant.awaitTrue("its pods to go", () -> tenant.pods(TRAIN).isEmpty());
    tenant.awaitPhase("train", Phase.Suspended);
  }

  @Scenario
  void anOrdinaryFailureUsesUpTheBackoffLimit() {
    tenant.apply(train(SM_89).with("/spec/backoffLimit", "0"));

    kubelet.exit(tenant.awaitBound(TRAIN), 1, "FileNotFoundError: /data/209.csv");

    tenant.awaitCondition("train", "Failed", "BackoffLimitExceeded");
    assertThat(tenant.status("train").failures).isEmpty();
    assertThat(tenant.jobs()).hasSize(1);
  }

  @Scenario
  void aPodFailurePolicyHasTheLastWord() {
    tenant.apply(
        train(SM_89)
            .with(
                "/spec/podFailurePolicy/rules",
                "[{action: FailJob, onExitCodes: {operator: In, values: [42]}}]"));

    kubelet.exit(tenant.awaitBound(TRAIN), 42, "");

    assertThat(tenant.awaitCondition("train", "Failed", "PodFailurePolicy"))
        .contains("exit code 42");
  }

  @Scenario
  void theDeadlineEndsIt() {
    tenant.apply(train(SM_89).with("/spec/activeDeadlineSeconds", "2"));

    tenant.awaitTrue("it to fail", () -> tenant.status("train").phase == Phase.Failed);

    assertThat(tenant.awaitCondition("train", "Failed", "DeadlineExceeded"))
        .contains("longer than specified deadline");
  }

  @Scenario
  void theTtlDeletesTheGpuJobAndWithItTheJob() {
    tenant.apply(train(SM_89).with("/spec/ttlSecondsAfterFinished", "1"));

    kubelet.exit(tenant.awaitBound(TRAIN), 0, "");

    tenant.awaitTrue("both to go", () -> tenant.gpuJob("train") == null && tenant.jobs().isEmpty());
  }

  @Scenario
  void deletingItDeletesItsPodsAndItsNameCanBeUsedAtOnce() {
    tenant.apply(train(SM_89));
    String first = tenant.awaitBound(TRAIN).getMetadata().getName();

    tenant.kubectl("delete", "gpujob/train").run();
    tenant.apply(train(SM_89));

    tenant.awaitTrue(
        "the old pod to go",
        () ->
            tenant.pods(TRAIN).stream()
                .noneMatch(pod -> pod.getMetadata().getName().equals(first)));
    assertThat(tenant.awaitBound("kernelfit.io/gpujob=train").getMetadata().getName())
        .isNotEqualTo(first);
  }

  @Scenario
  void aJobThatSomebodyDeletesIsNotRunAgain() {
    tenant.apply(train(SM_89));
    tenant.awaitCondition("train", "JobCreated", "Created");

    tenant.kubectl("delete", "job/train").run();

    tenant.awaitCondition("train", "Failed", "JobDeleted");
    assertThat(tenant.jobs()).isEmpty();
  }

  @Scenario
  void aJobThatTheApiServerRefusesIsACondition() {
    tenant.apply(train(SM_89).pod("/restartPolicy", "Always"));
    tenant.apply(
        train(SM_89)
            .with("/metadata/name", "odd")
            .container("/resources/limits/cpu", "{lots: true}"));

    assertThat(tenant.awaitCondition("train", "JobCreated", "JobRefused"))
        .contains("restartPolicy");
    assertThat(tenant.awaitCondition("odd", "Failed", "InvalidOptions"))
        .contains("spec.template.spec.containers[0].resources.limits.cpu");
  }

  @Scenario
  void metadataPassesThroughExceptWhatGitOpsToolsTrackBy() {
    tenant.apply(
        train(SM_89)
            .with(
                "/metadata/labels",
                "{team: a, app.kubernetes.io/instance: app, kustomize.toolkit.fluxcd.io/name: app}")
            .with(
                "/metadata/annotations",
                "{note: hello, helm.sh/hook: test, argocd.argoproj.io/tracking-id: x}"));

    ObjectMeta metadata = tenant.job("train").getMetadata();
    assertThat(metadata.getLabels()).containsOnlyKeys("team", "kernelfit.io/gpujob");
    assertThat(metadata.getAnnotations()).containsOnlyKeys("note", "kernelfit.io/attempt");

    tenant.kubectl("label", "gpujob/train", "team-", "cost=b").run();
    tenant.awaitTrue(
        "the edit",
        () ->
            tenant
                .job("train")
                .getMetadata()
                .getLabels()
                .keySet()
                .equals(Set.of("cost", "kernelfit.io/gpujob")));
  }

  @Scenario
  void longNamesThatDifferOnlyAtTheEndBothRun() {
    for (String end : List.of("a", "b")) {
      tenant.apply(
          train(SM_89)
              .with("/metadata/name", "long.name-".repeat(20) + end)
              .with("/spec/completionMode", "Indexed")
              .with("/spec/completions", "100"));
    }

    assertThat(tenant.awaitBound("kernelfit.io/gpujob", 2))
        .extracting(pod -> pod.getMetadata().getLabels().get("kernelfit.io/gpujob"))
        .doesNotHaveDuplicates();
  }

  @Scenario
  void aForeignJobOfTheSameNameIsLeftAlone() {
    tenant.apply(Manifest.job("train", STAGE.image(SM_89)).with("/spec/suspend", "true"));

    tenant.apply(train(SM_89));

    assertThat(node(tenant.awaitBound("kernelfit.io/gpujob=train"))).isEqualTo("l4");
    assertThat(tenant.awaitStatus("train", status -> status.jobName != null).jobName)
        .startsWith("train-");
    assertThat(tenant.job("train").getMetadata().getOwnerReferences()).isEmpty();
    assertThat(tenant.job("train").getMetadata().getGeneration()).isOne();
  }

  @Scenario
  void whatAQueueDoesToTheJobStays() {
    tenant.apply(
        train(SM_89)
            .with("/spec/suspend", "true")
            .with("/metadata/labels/kueue.x-k8s.io~1queue-name", "team"));
    Job created = tenant.job("train");
    assertThat(created.getMetadata().getLabels())
        .containsEntry("kueue.x-k8s.io/queue-name", "team");
    assertThat(created.getSpec().getTemplate().getSpec().getAffinity()).isNotNull();

    // As Kueue does on admission.
    tenant.patch(
        "job/train",
        "{\"spec\":{\"suspend\":false,\"template\":{\"spec\":{\"nodeSelector\":{\"kernelfit.io/sm\":\"89\"}}}}}");
    tenant.awaitBound(TRAIN);
    tenant.patch("gpujob/train", "{\"spec\":{\"suspend\":false}}");
    tenant.patch("gpujob/train", "{\"spec\":{\"suspend\":true,\"backoffLimit\":9}}");

    tenant.awaitTrue("the edit", () -> tenant.job("train").getSpec().getBackoffLimit() == 9);
    JobSpec spec = tenant.job("train").getSpec();
    assertThat(spec.getSuspend()).isFalse();
    assertThat(spec.getTemplate().getSpec().getNodeSelector()).containsKey("kernelfit.io/sm");
  }
}
