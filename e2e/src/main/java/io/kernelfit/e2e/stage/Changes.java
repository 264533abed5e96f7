package io.kernelfit.e2e.stage;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.util.function.Consumer;

/** An informer handler that treats every change alike. */
public final class Changes {
  private Changes() {}

  public static <T> ResourceEventHandler<T> each(Consumer<T> action) {
    return new ResourceEventHandler<>() {
      @Override
      public void onAdd(T object) {
        action.accept(object);
      }

      @Override
      public void onUpdate(T old, T object) {
        action.accept(object);
      }

      @Override
      public void onDelete(T object, boolean unknown) {
        action.accept(object);
      }
    };
  }
}
