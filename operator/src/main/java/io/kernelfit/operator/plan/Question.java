package io.kernelfit.operator.plan;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.kernelfit.api.image.Exclusion;
import io.kernelfit.api.job.GpuOptions;
import java.util.List;
import java.util.Map;

/**
 * A pod to be placed or explained.
 *
 * @param subject the object that asks; an answer from the registry must be newer than our first
 *     sight of it
 * @param digests what image names stood for earlier, which are then not looked up again
 * @param exclusions from the subject's own earlier failures
 * @param wake run when something that the answer waits for is in
 */
public record Question(
    HasMetadata subject,
    PodSpec pod,
    GpuOptions options,
    Purpose purpose,
    Map<String, String> digests,
    List<Exclusion> exclusions,
    Runnable wake) {

  /** What the answer is for. */
  public enum Purpose {
    /** To create a Job. An unreadable image is never guessed at. */
    PLACE_JOB,
    /** To lift a gate. During a registry outage the namespace's last scan is used. */
    PLACE_POD,
    /**
     * To lift a gate now: the last scan also stands in for a registry that is still being waited
     * for.
     */
    PLACE_OVERDUE_POD,
    /**
     * To explain a placement that was made, so later lessons and other containers' images do not
     * count.
     */
    EXPLAIN
  }

  String namespace() {
    return subject.getMetadata().getNamespace();
  }
}
