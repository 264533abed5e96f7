package io.kernelfit.placement.need;

import io.kernelfit.core.fit.Judgement;
import io.kernelfit.core.gpu.Vendor;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One container that gets a GPU.
 *
 * @param vendor whose GPU it asks for
 * @param judgements by CPU architecture, or under {@link #ANY_CPU} alone for declared targets
 * @param claims the pod's claims from which it gets its GPUs one by one, chosen by a CEL selector;
 *     empty where it may be handed any GPU of its node
 */
public record ContainerNeed(
    String name,
    Vendor vendor,
    Map<String, Judgement> judgements,
    List<Excluded> excluded,
    List<String> claims) {
  public static final String ANY_CPU = "*";

  public ContainerNeed {
    judgements = Map.copyOf(judgements);
    excluded = List.copyOf(excluded);
    claims = List.copyOf(claims);
  }

  /** For a CPU architecture that the pod's images all have. */
  public Judgement on(String cpu) {
    return Objects.requireNonNull(judgements.getOrDefault(cpu, judgements.get(ANY_CPU)), cpu);
  }
}
