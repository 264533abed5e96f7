package io.kernelfit.e2e.cluster;

import java.nio.file.Path;

/** A running API server, controller manager and scheduler, with no nodes. */
public interface ControlPlane extends AutoCloseable {

  /** An administrator's kubeconfig. */
  Path kubeconfig();

  /** The host name by which the API server reaches a loopback port of this machine. */
  default String hostAddress(int port) {
    return "127.0.0.1";
  }

  @Override
  void close();
}
