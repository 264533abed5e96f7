package io.kernelfit.agent.daemon;

import io.kernelfit.agent.detect.XidWatch;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The XIDs that were reported: all of them counted, the hardware ones kept until acted on. */
final class Xids {
  private final Set<XidWatch.Xid> waiting = new HashSet<>();
  private final Map<Long, Long> counts = new TreeMap<>();

  synchronized void add(XidWatch.Xid xid) {
    counts.merge(xid.code(), 1L, Long::sum);
    if (xid.hardware()) {
      waiting.add(xid);
    }
  }

  synchronized Set<XidWatch.Xid> waiting() {
    return Set.copyOf(waiting);
  }

  synchronized Set<XidWatch.Xid> take() {
    Set<XidWatch.Xid> taken = waiting();
    waiting.clear();
    return taken;
  }

  synchronized Map<Long, Long> counts() {
    return new TreeMap<>(counts);
  }
}
