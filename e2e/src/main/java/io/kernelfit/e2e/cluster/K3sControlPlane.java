package io.kernelfit.e2e.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testcontainers.Testcontainers;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;

/** K3s in a container, set up as {@link LocalControlPlane} is. Needs Docker. */
final class K3sControlPlane implements ControlPlane {
  private final K3sContainer container =
      new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.3-k3s1"));
  private final Path kubeconfig;

  K3sControlPlane(Path dir) {
    container.withAccessToHost(true);
    container.setCommand(
        "server",
        "--disable=traefik,servicelb,metrics-server,local-storage,coredns",
        "--disable-cloud-controller",
        "--egress-selector-mode=disabled",
        "--tls-san=" + container.getHost(),
        "--node-taint=kernelfit.io/test-host:NoSchedule",
        "--kube-apiserver-arg=disable-admission-plugins=TaintNodesByCondition",
        "--kube-controller-manager-arg=controllers=*,tokencleaner,-node-lifecycle-controller");
    container.waitingFor(Wait.forSuccessfulCommand("kubectl get serviceaccount default"));
    container.start();
    kubeconfig = dir.resolve("admin.kubeconfig");
    try {
      Files.writeString(kubeconfig, container.getKubeConfigYaml());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Path kubeconfig() {
    return kubeconfig;
  }

  @Override
  public String hostAddress(int port) {
    Testcontainers.exposeHostPorts(port);
    return "host.testcontainers.internal";
  }

  @Override
  public void close() {
    container.stop();
  }
}
