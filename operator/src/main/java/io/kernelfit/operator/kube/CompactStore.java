package io.kernelfit.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer's store that keeps objects as JSON, which takes a fraction of the memory of Fabric8's
 * model, and only the names of those that are of no interest. Every read gives a private copy.
 */
public final class CompactStore<T extends HasMetadata> implements ItemStore<T> {

  /** Told of each change to an object of interest, once the store shows it. */
  @FunctionalInterface
  public interface Listener<T> {
    void changed(T object, boolean deleted);
  }

  private final Class<T> type;
  private final Predicate<T> interesting;
  private final Function<T, String> grouping;
  private Function<T, Object> trim = object -> object;
  private final Map<String, byte[]> objects = new ConcurrentHashMap<>();
  private final Map<String, Set<String>> groups = new ConcurrentHashMap<>();
  private final List<Listener<T>> listeners = new CopyOnWriteArrayList<>();

  /**
   * Makes a store, whose objects {@link #group} finds by the key that {@code grouping} gives them.
   */
  public CompactStore(Class<T> type, Predicate<T> interesting, Function<T, String> grouping) {
    this.type = type;
    this.interesting = interesting;
    this.grouping = grouping;
  }

  /** Stores only this much of each object. Listeners still see all of a new version. */
  public CompactStore<T> trimmedTo(Function<T, Object> part) {
    trim = part;
    return this;
  }

  public void listen(Listener<T> listener) {
    listeners.add(listener);
  }

  public Optional<T> find(String namespace, String name) {
    return Optional.ofNullable(get(namespace + "/" + name));
  }

  public List<T> group(String key) {
    return groups.getOrDefault(key, Set.of()).stream()
        .flatMap(name -> Stream.ofNullable(get(name)))
        .toList();
  }

  /** The objects of interest in a namespace. */
  public Stream<T> inNamespace(String namespace) {
    return objects.keySet().stream()
        .filter(key -> key.startsWith(namespace + "/"))
        .flatMap(key -> Stream.ofNullable(get(key)))
        .filter(interesting);
  }

  @Override
  public String getKey(T object) {
    return Cache.metaNamespaceKeyFunc(object);
  }

  @Override
  public @Nullable T put(String key, T object) {
    boolean kept = interesting.test(object);
    ObjectMeta metadata = object.getMetadata();
    metadata.setManagedFields(null);
    T old =
        decode(
            objects.put(
                key,
                Json.bytes(kept ? trim.apply(object) : Map.of("metadata", identity(metadata)))));
    boolean wasKept = old != null && interesting.test(old);
    if (old != null && wasKept) {
      boolean replaced = !kept || !metadata.getUid().equals(old.getMetadata().getUid());
      if (replaced || !grouping.apply(old).equals(grouping.apply(object))) {
        leaveGroup(key, old);
      }
      if (replaced) {
        listeners.forEach(listener -> listener.changed(old, true));
      }
    }
    if (kept) {
      groups.compute(
          grouping.apply(object),
          (_, members) -> {
            Set<String> all = members == null ? ConcurrentHashMap.newKeySet(1) : members;
            all.add(key);
            return all;
          });
      listeners.forEach(listener -> listener.changed(object, false));
    }
    return old;
  }

  @Override
  public @Nullable T remove(String key) {
    T old = decode(objects.remove(key));
    if (old != null && interesting.test(old)) {
      leaveGroup(key, old);
      listeners.forEach(listener -> listener.changed(old, true));
    }
    return old;
  }

  @Override
  public @Nullable T get(String key) {
    return decode(objects.get(key));
  }

  @Override
  public Stream<String> keySet() {
    return objects.keySet().stream();
  }

  @Override
  public Stream<T> values() {
    return objects.values().stream().map(json -> Json.read(json, type));
  }

  @Override
  public int size() {
    return objects.size();
  }

  private void leaveGroup(String key, T object) {
    groups.computeIfPresent(
        grouping.apply(object),
        (_, members) -> members.remove(key) && members.isEmpty() ? null : members);
  }

  private @Nullable T decode(byte @Nullable [] json) {
    return json == null ? null : Json.read(json, type);
  }

  private static ObjectMeta identity(ObjectMeta full) {
    ObjectMeta identity = new ObjectMeta();
    identity.setNamespace(full.getNamespace());
    identity.setName(full.getName());
    identity.setUid(full.getUid());
    identity.setResourceVersion(full.getResourceVersion());
    identity.setGeneration(full.getGeneration());
    return identity;
  }
}
