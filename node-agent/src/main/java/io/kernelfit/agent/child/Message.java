package io.kernelfit.agent.child;

import java.util.List;

/** What a child sent, read field by field in the order in which it was sent. */
public final class Message {
  private final List<String> fields;
  private int next = 1;

  Message(List<String> fields) {
    this.fields = fields;
  }

  public String kind() {
    return fields.getFirst();
  }

  public String text() {
    return fields.get(next++);
  }

  public long number() {
    return Long.parseLong(text());
  }

  public <E extends Enum<E>> E constant(Class<E> type) {
    return Enum.valueOf(type, text());
  }
}
