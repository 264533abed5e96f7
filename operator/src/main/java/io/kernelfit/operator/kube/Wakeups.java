package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.util.Set;

/**
 * Asks a controller to look at an object again, because something that it waits for has happened.
 */
public final class Wakeups<P extends HasMetadata> extends AbstractEventSource<Void, P> {

  /** The wake-up of one object. Equal ones collapse in a set of waiters. */
  private record Wakeup(Wakeups<?> source, ResourceID id) implements Runnable {
    @Override
    public void run() {
      source.wake(id);
    }
  }

  public Wakeups() {
    super(Void.class, "wakeups");
  }

  public Runnable of(HasMetadata object) {
    return new Wakeup(this, ResourceID.fromResource(object));
  }

  /** Before the controller starts there is nothing to do: it then looks at every object. */
  public void wake(ResourceID id) {
    if (isRunning()) {
      getEventHandler().handleEvent(new Event(id));
    }
  }

  @Override
  public Set<Void> getSecondaryResources(P primary) {
    return Set.of();
  }
}
