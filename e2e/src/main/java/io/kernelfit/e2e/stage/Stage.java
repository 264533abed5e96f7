package io.kernelfit.e2e.stage;

import static java.util.Objects.requireNonNull;

import io.kernelfit.e2e.cluster.Cluster;
import io.kernelfit.e2e.gpu.SimulatedGpu;
import io.kernelfit.e2e.gpu.SimulatedNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * A cluster with the demo's simulated nodes, a registry that holds each {@link Program}, and the
 * operator.
 */
public final class Stage implements AutoCloseable {

  public static final List<SimulatedNode> NVIDIA =
      List.of(
          node("t4", "13.0", SimulatedGpu.T4),
          node("a100", "13.0", SimulatedGpu.A100),
          node("a10g", "13.0", SimulatedGpu.A10G),
          node("l4", "13.0", SimulatedGpu.L4),
          node("h100", "13.0", SimulatedGpu.H100),
          node("h100-r535", "12.2", SimulatedGpu.H100),
          node("b200", "13.0", SimulatedGpu.B200),
          node("rtx5090", "13.0", SimulatedGpu.RTX5090),
          node("mixed", "13.0", SimulatedGpu.T4, SimulatedGpu.L4));

  public static final List<SimulatedNode> FLEET =
      Stream.concat(
              NVIDIA.stream(),
              Stream.of(
                  node("mi300x", "", SimulatedGpu.MI300X), node("rx7900", "", SimulatedGpu.RX7900)))
          .toList();

  /** How many GPUs a node has. */
  public static final int GPUS = 8;

  private final Cluster cluster;
  private final Registry registry;
  private final OperatorProcess operator;
  private final Map<Program, String> images = new ConcurrentHashMap<>();

  /**
   * Sets it all up.
   *
   * @param offered how many GPUs each node offers
   * @param helmArguments for the operator
   */
  public Stage(Cluster cluster, int offered, String... helmArguments) {
    this.cluster = cluster;
    registry = new Registry(cluster.dir(), false);
    operator = new OperatorProcess(cluster, _ -> {}, helmArguments);
    for (SimulatedNode kind : FLEET) {
      cluster.addNode(kind.name(), kind.vendor(), offered, Map.of());
      kind.publish(cluster.client());
    }
    for (Program program : Program.values()) {
      images.put(program, registry.push("train:" + program.tag(), program));
    }
    operator.awaitReady();
  }

  private static SimulatedNode node(String name, String cuda, SimulatedGpu... kinds) {
    return SimulatedNode.of(
        name,
        cuda,
        Stream.of(kinds).flatMap(kind -> kind.times(GPUS / kinds.length).stream()).toList());
  }

  public Cluster cluster() {
    return cluster;
  }

  public Registry registry() {
    return registry;
  }

  public OperatorProcess operator() {
    return operator;
  }

  public String image(Program program) {
    return requireNonNull(images.get(program));
  }

  @Override
  public void close() {
    operator.close();
    registry.close();
    cluster.close();
  }
}
