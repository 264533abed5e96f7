package io.kernelfit.operator.plan;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.kernelfit.api.image.Exclusion;
import io.kernelfit.operator.images.ImageRecord;
import io.kernelfit.placement.need.Placement;
import io.kernelfit.placement.pod.GpuResources;
import io.kernelfit.placement.pod.Workloads;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a pod can run.
 *
 * @param members the containers that get a GPU
 * @param claims the pod's GPU claims, by name
 * @param stale a note for each image whose last scan stood in for the registry
 */
public record Plan(
    Placement placement,
    List<Member> members,
    Map<String, Claims.GpuClaim> claims,
    List<String> warnings,
    List<String> stale)
    implements Answer {

  /**
   * One container that gets a GPU.
   *
   * @param record null where its targets were declared
   * @param workload the key of its lessons
   */
  public record Member(
      String container,
      String image,
      @Nullable ImageRecord record,
      String workload,
      List<Exclusion> exclusions) {

    /** Its digest, or failing that its name. */
    public String identity() {
      return record == null ? image : record.digest();
    }
  }

  public Optional<Member> member(String container) {
    return members.stream().filter(member -> member.container().equals(container)).findFirst();
  }

  /** What each GPU container's image name stood for. */
  public Map<String, String> digests() {
    Map<String, String> digests = new TreeMap<>();
    members.stream()
        .filter(member -> member.record() != null)
        .forEach(member -> digests.put(member.image(), member.identity()));
    return digests;
  }

  /** Gives each GPU container the digest that was scanned. */
  public void pinImages(PodSpec pod) {
    for (Container container : GpuResources.containers(pod)) {
      member(container.getName())
          .map(Member::record)
          .ifPresent(
              record -> container.setImage(Workloads.pin(container.getImage(), record.digest())));
    }
  }
}
