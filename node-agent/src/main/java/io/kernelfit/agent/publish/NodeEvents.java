package io.kernelfit.agent.publish;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventSource;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records events about a Node. One that is lost is only logged. */
public record NodeEvents(KubernetesClient client) {
  private static final Logger LOG = LoggerFactory.getLogger(NodeEvents.class);

  public void record(Node node, boolean warning, String reason, String message) {
    String name = node.getMetadata().getName();
    ObjectMeta metadata = new ObjectMeta();
    metadata.setGenerateName("kernelfit-agent-");
    // Where Kubernetes keeps the events of objects that have no namespace.
    metadata.setNamespace("default");
    Event event = new Event();
    event.setMetadata(metadata);
    event.setInvolvedObject(
        new ObjectReference("v1", null, "Node", name, null, null, node.getMetadata().getUid()));
    event.setSource(new EventSource("kernelfit-agent", name));
    event.setType(warning ? "Warning" : "Normal");
    event.setReason(reason);
    event.setMessage(message);
    event.setCount(1);
    event.setFirstTimestamp(Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
    event.setLastTimestamp(event.getFirstTimestamp());
    try {
      client.resource(event).create();
    } catch (KubernetesClientException e) {
      LOG.warn("Could not record the event {}: {}", reason, e.getMessage());
    }
  }
}
