package io.kernelfit.operator.images;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import java.util.Objects;

/**
 * An image, as one pod would pull it.
 *
 * @param scan false to learn only its platforms
 */
public record ImageRequest(
    String namespace, String image, String serviceAccount, List<String> pullSecrets, boolean scan) {

  public static ImageRequest of(String namespace, PodSpec pod, String image, boolean scan) {
    String account =
        requireNonNullElse(
            pod.getServiceAccountName(), Objects.toString(pod.getServiceAccount(), ""));
    List<String> secrets =
        pod.getImagePullSecrets().stream()
            .map(LocalObjectReference::getName)
            .filter(Objects::nonNull)
            .toList();
    return new ImageRequest(
        namespace, image, account.isEmpty() ? "default" : account, secrets, scan);
  }
}
