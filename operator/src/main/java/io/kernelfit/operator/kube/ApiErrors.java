package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;

/** Reads the API server's refusals. */
public final class ApiErrors {
  private static final int UNPROCESSABLE = 422;

  private ApiErrors() {}

  /** The server's own words, without the request's URL. */
  public static String message(KubernetesClientException e) {
    return e.getStatus() != null && e.getStatus().getMessage() != null
        ? e.getStatus().getMessage()
        : String.valueOf(e.getMessage());
  }

  /** Whether validation, a quota or an admission policy said no, as opposed to a passing fault. */
  public static boolean isRefusal(KubernetesClientException e) {
    return e.getCode() == HttpURLConnection.HTTP_BAD_REQUEST
        || e.getCode() == HttpURLConnection.HTTP_FORBIDDEN
        || e.getCode() == HttpURLConnection.HTTP_ENTITY_TOO_LARGE
        || e.getCode() == UNPROCESSABLE;
  }

  /** Whether the object had changed, or was already there. */
  public static boolean isConflict(KubernetesClientException e) {
    return e.getCode() == HttpURLConnection.HTTP_CONFLICT;
  }

  public static boolean isGone(KubernetesClientException e) {
    return e.getCode() == HttpURLConnection.HTTP_NOT_FOUND;
  }
}
