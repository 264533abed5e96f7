package io.kernelfit.api.node;

import java.util.Locale;

/** Kubernetes spells the values of an enumeration LikeThis. */
final class CamelCase {
  private CamelCase() {}

  static String of(Enum<?> value) {
    StringBuilder name = new StringBuilder();
    for (String word : value.name().split("_", -1)) {
      name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
    }
    return name.toString();
  }
}
