package io.kernelfit.operator.failures;

import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.kernelfit.api.image.Exclusion;
import io.kernelfit.core.diagnosis.Diagnosis;
import io.kernelfit.core.gpu.CudaError;
import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.operator.Settings;
import io.kernelfit.operator.fleet.Fleet;
import io.kernelfit.operator.images.GpuImages;
import io.kernelfit.operator.kube.ApiErrors;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.plan.Plan;
import io.kernelfit.placement.labels.LabelKeys;
import io.kernelfit.placement.labels.NodeProfile;
import io.kernelfit.placement.survey.FleetNode;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Diagnoses the ended GPU containers of some pods, and acts on each finding once. Logs are the
 * tenant's own text, so a lesson stays in its namespace, and a node is only asked to check itself.
 */
@Singleton
public final class Inquest {
  /**
   * Past this many logs in one go, the termination message alone is read. It holds the log's end.
   */
  private static final int MAX_LOGS = 20;

  private static final Logger LOG = LoggerFactory.getLogger(Inquest.class);
  private static final Duration LOG_PATIENCE = Duration.ofSeconds(10);

  private final Cache<String, Boolean> unread = Caffeine.newBuilder().maximumSize(100_000).build();
  private final Logs logs;
  private final Fleet fleet;
  private final GpuImages images;
  private final Revalidation revalidation;
  private final Settings settings;
  private final MeterRegistry metrics;
  private final Cache<String, Optional<Diagnosis>> diagnosed =
      Caffeine.newBuilder().maximumSize(100_000).expireAfterAccess(Duration.ofHours(24)).build();

  Inquest(
      Logs logs,
      Fleet fleet,
      GpuImages images,
      Revalidation revalidation,
      Settings settings,
      MeterRegistry metrics) {
    this.logs = logs;
    this.fleet = fleet;
    this.images = images;
    this.revalidation = revalidation;
    this.settings = settings;
    this.metrics = metrics;
  }

  /**
   * The findings, oldest first.
   *
   * @param successes how many successful runs to check for a fallback to the CPU
   */
  public List<Finding> examine(List<Pod> pods, Plan plan, int successes) {
    List<Ending> endings =
        pods.stream()
            .flatMap(pod -> Ending.of(pod).stream())
            .sorted(
                Comparator.comparing((Ending each) -> Times.created(each.pod()))
                    .thenComparing(each -> each.pod().getMetadata().getName()))
            .toList();
    List<Finding> findings = new ArrayList<>();
    int logsLeft = MAX_LOGS;
    int successesLeft = successes;
    for (Ending ending : endings) {
      Plan.Member member = plan.member(ending.container()).orElse(null);
      if (member == null || (ending.exitCode() == 0 && successesLeft-- <= 0)) {
        continue;
      }
      Optional<Diagnosis> known = diagnosed.asMap().get(ending.id());
      Optional<Diagnosis> diagnosis =
          known != null
              ? known
              : diagnose(ending, member, ending.exitCode() == 0 || logsLeft-- > 0);
      Optional<Finding> finding =
          diagnosis.map(each -> new Finding(ending, each, exclusion(ending, each, member)));
      if (known == null) {
        finding.ifPresent(each -> actOn(each, member));
        if (diagnosis.isPresent() || !mayYetBeRead(ending)) {
          diagnosed.put(ending.id(), diagnosis);
        }
      }
      finding.ifPresent(findings::add);
    }
    return findings;
  }

  /**
   * The successful runs whose logs could not be read, so that a fallback to the CPU would have gone
   * unseen.
   */
  public List<Ending> unchecked(List<Pod> pods) {
    return pods.stream()
        .flatMap(pod -> Ending.of(pod).stream())
        .filter(ending -> unread.getIfPresent(ending.id()) != null)
        .toList();
  }

  /** Whether a log that could not be read is still being tried. */
  public boolean mayYetBeRead(Ending ending) {
    return unread.getIfPresent(ending.id()) != null
        && Duration.between(ending.time(), Instant.now()).abs().compareTo(LOG_PATIENCE) < 0;
  }

  private Optional<Diagnosis> diagnose(Ending ending, Plan.Member member, boolean withLog) {
    Optional<String> log = withLog ? logs.of(ending) : Optional.empty();
    unread
        .asMap()
        .compute(ending.id(), (_, _) -> (log.isEmpty() && ending.exitCode() == 0) ? true : null);
    String text = log.orElse("") + "\n" + ending.message();
    String cpu = profile(ending).map(NodeProfile::cpu).orElse("amd64");
    Inventory inventory = member.record() == null ? null : member.record().inventories().get(cpu);
    return Diagnosis.of(
            text, ending.exitCode(), inventory != null && Diagnosis.showsZstd(inventory))
        .map(found ->
            Optional.ofNullable(inventory)
                .flatMap(found::likelyFile)
                .map(file -> withFile(found, file))
                .orElse(found));
  }

  private static Diagnosis withFile(Diagnosis found, String file) {
    return new Diagnosis(
        found.kind(),
        found.error(),
        found.line(),
        found.cause() + ", likely in " + SafeText.line(file, 300),
        found.fix(),
        found.location(),
        found.vendor());
  }

  private void actOn(Finding finding, Plan.Member member) {
    Instant expires = finding.ending().time().plus(settings.jobs().lessonLifetime());
    String namespace = finding.ending().pod().getMetadata().getNamespace();
    try {
      if (expires.isAfter(Instant.now())) {
        finding
            .exclusion()
            .ifPresent(exclusion -> images.learn(namespace, member.identity(), exclusion, expires));
      }
      if (finding.diagnosis().kind() == Diagnosis.Kind.NODE) {
        fleet
            .node(finding.node())
            .ifPresent(node -> revalidation.request(node.name(), finding.ending().time()));
      }
    } catch (KubernetesClientException e) {
      if (!ApiErrors.isRefusal(e)) {
        throw e;
      }
      // A GpuJob carries its own exclusions, so it must go on without the lesson.
      LOG.warn("Could not act on a failure in {}: {}", namespace, ApiErrors.message(e));
    }
    metrics
        .counter("kernelfit.diagnoses", "kind", finding.diagnosis().kind().toString())
        .increment();
  }

  private Optional<Exclusion> exclusion(Ending ending, Diagnosis diagnosis, Plan.Member member) {
    if (fleet
        .node(ending.pod().getSpec().getNodeName())
        .filter(node -> node.labels().containsKey(LabelKeys.GFX_INTEGRATED))
        .isPresent()) {
      // The pod may have been given the GPU that the labels leave out, so only the node is suspect.
      return Optional.empty();
    }
    return profile(ending)
        .flatMap(node -> {
          Exclusion exclusion = new Exclusion();
          exclusion.workload = member.workload();
          String where;
          if (diagnosis.kind() == Diagnosis.Kind.WRONG_ARCHITECTURE) {
            exclusion.architecture =
                node.chips().stream().map(Object::toString).collect(joining("+"));
            where = exclusion.architecture;
          } else if (diagnosis.kind() == Diagnosis.Kind.DRIVER && node.driver().isPresent()) {
            String driver = node.driver().get().toString();
            if (isMismatch(diagnosis)) {
              exclusion.driver = driver;
            } else {
              exclusion.driverUpTo = driver;
            }
            where = "a CUDA " + driver + " driver";
          } else {
            return Optional.empty();
          }
          exclusion.reason =
              (diagnosis.error() != null
                      ? diagnosis.error().number() + " " + diagnosis.errorName()
                      : diagnosis.kind() == Diagnosis.Kind.DRIVER
                          ? "refused by the container runtime"
                          : "a library lacked code")
                  + " on "
                  + where;
          return Optional.of(exclusion);
        });
  }

  /** These say nothing about older drivers, and neither does a requirement that lists branches. */
  private static boolean isMismatch(Diagnosis diagnosis) {
    CudaError error = diagnosis.error();
    return error == null || error.number() == 803 || error.number() == 804;
  }

  private Optional<NodeProfile> profile(Ending ending) {
    return fleet.node(ending.pod().getSpec().getNodeName()).flatMap(FleetNode::profile);
  }
}
