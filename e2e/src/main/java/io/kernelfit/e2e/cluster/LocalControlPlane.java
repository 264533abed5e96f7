package io.kernelfit.e2e.cluster;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** etcd, kube-apiserver, the controller manager and the scheduler, as processes on loopback. */
public final class LocalControlPlane implements ControlPlane {
  private final Path dir;
  private final int port = Ports.free();
  private final List<Daemon> daemons = new ArrayList<>();

  /**
   * Starts them, with state and logs in {@code dir}.
   *
   * @param qps the request rate of the controller manager and the scheduler, or 0 for their default
   */
  public LocalControlPlane(Path dir, int qps) {
    this.dir = dir;
    Command.of(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-days",
            "30",
            "-subj",
            "/CN=apiserver",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            file("apiserver.key"),
            "-out",
            file("apiserver.crt"))
        .run();
    Command.of("openssl", "genrsa", "-out", file("service-account.key"), "2048").run();
    write(
        "tokens.csv",
        user("admin", "admin", ",system:masters")
            + user("controller-manager", "system:kube-controller-manager", "")
            + user("scheduler", "system:kube-scheduler", ""));

    String etcd = "http://127.0.0.1:" + Ports.free();
    String peer = "http://127.0.0.1:" + Ports.free();
    start(
        Command.of(
            "etcd",
            "--data-dir=" + file("etcd"),
            "--logger=zap",
            "--listen-client-urls=" + etcd,
            "--advertise-client-urls=" + etcd,
            "--listen-peer-urls=" + peer,
            "--initial-advertise-peer-urls=" + peer,
            "--initial-cluster=default=" + peer));
    // Without TaintNodesByCondition and the node lifecycle controller, a Node with no kubelet stays
    // Ready.
    start(
        Command.of(
            "kube-apiserver",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--secure-port=" + port,
            "--endpoint-reconciler-type=none",
            "--etcd-servers=" + etcd,
            "--service-cluster-ip-range=198.19.0.0/24",
            "--allow-privileged",
            "--disable-admission-plugins=TaintNodesByCondition",
            "--enable-admission-plugins=NodeRestriction,OwnerReferencesPermissionEnforcement",
            "--tls-cert-file=" + file("apiserver.crt"),
            "--tls-private-key-file=" + file("apiserver.key"),
            "--token-auth-file=" + file("tokens.csv"),
            "--authorization-mode=Node,RBAC",
            "--kubelet-preferred-address-types=InternalIP",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=" + file("service-account.key"),
            "--service-account-signing-key-file=" + file("service-account.key")));
    awaitSuccess("get", "--raw", "/readyz");

    Command controllers =
        Command.of(
            "kube-controller-manager",
            "--secure-port=0",
            "--leader-elect=false",
            "--kubeconfig=" + file("controller-manager.kubeconfig"),
            "--controllers=*,-node-lifecycle-controller",
            "--use-service-account-credentials",
            "--service-account-private-key-file=" + file("service-account.key"),
            "--root-ca-file=" + file("apiserver.crt"),
            "--flex-volume-plugin-dir=" + file("flexvolume"));
    Command scheduler =
        Command.of(
            "kube-scheduler",
            "--secure-port=0",
            "--leader-elect=false",
            "--kubeconfig=" + file("scheduler.kubeconfig"));
    for (Command command : List.of(controllers, scheduler)) {
      start(qps == 0 ? command : command.with("--kube-api-qps=" + qps, "--kube-api-burst=" + qps));
    }
    awaitSuccess("get", "serviceaccount/default");
  }

  @Override
  public Path kubeconfig() {
    return dir.resolve("admin.kubeconfig");
  }

  /** Kills etcd and the API server, and waits until they are back. Every watch is lost. */
  public void restartStorageAndApiServer() {
    daemons.get(1).kill();
    daemons.get(0).restart();
    daemons.get(1).restart();
    awaitSuccess("get", "--raw", "/readyz");
  }

  @Override
  public void close() {
    daemons.reversed().forEach(Daemon::close);
  }

  private void start(Command command) {
    daemons.add(new Daemon(command, dir.resolve(command.words().getFirst() + ".log")));
  }

  private void awaitSuccess(String... kubectlArguments) {
    Command kubectl =
        Command.of(
                "kubectl", "--kubeconfig=" + kubeconfig(), "--cache-dir=" + file("kubectl-cache"))
            .with(kubectlArguments);
    await("the control plane; its logs are in " + dir)
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(500))
        .failFast(() -> daemons.forEach(Daemon::checkAlive))
        .until(() -> kubectl.attempt().status() == 0);
  }

  private String user(String file, String name, String groups) {
    String token = UUID.randomUUID().toString();
    write(
        file + ".kubeconfig",
        """
        apiVersion: v1
        kind: Config
        clusters: [{name: local, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
        users: [{name: local, user: {token: "%s"}}]
        contexts: [{name: local, context: {cluster: local, user: local}}]
        current-context: local
        """
            .formatted(port, file("apiserver.crt"), token));
    return token + "," + name + "," + name + groups + "\n";
  }

  private String file(String name) {
    return dir.resolve(name).toString();
  }

  private void write(String name, String text) {
    try {
      Files.writeString(dir.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
