package io.kernelfit.operator.jobs;

import static java.util.Objects.requireNonNullElse;

import io.kernelfit.api.job.GpuJob;
import io.kernelfit.api.job.GpuJobStatus;
import io.kernelfit.api.job.GpuJobStatus.Phase;
import io.kernelfit.operator.kube.CompactStore;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Counts GpuJobs by phase, and those that wait with no node to go to. */
final class JobGauges implements CompactStore.Listener<GpuJob> {
  private record State(Phase phase, boolean unplaceable) {}

  private final Map<String, State> states = new ConcurrentHashMap<>();

  JobGauges(MeterRegistry metrics) {
    for (Phase phase : Phase.values()) {
      Gauge.builder("kernelfit.gpujobs", () -> count(state -> state.phase() == phase))
          .tag("phase", phase.name())
          .register(metrics);
    }
    Gauge.builder("kernelfit.gpujobs.unplaceable", () -> count(State::unplaceable))
        .register(metrics);
  }

  @Override
  public void changed(GpuJob job, boolean deleted) {
    GpuJobStatus status = requireNonNullElse(job.getStatus(), new GpuJobStatus());
    if (deleted) {
      states.remove(job.getMetadata().getUid());
    } else {
      states.put(
          job.getMetadata().getUid(),
          new State(
              requireNonNullElse(status.phase, Phase.Scanning),
              status.phase == Phase.Pending && Objects.equals(status.fittingNodes, 0)));
    }
  }

  private long count(Predicate<State> condition) {
    return states.values().stream().filter(condition).count();
  }
}
