package io.kernelfit.api.node;

import java.util.Arrays;
import java.util.Locale;

/** Kubernetes spells the values of an enumeration LikeThis. */
final class CamelCase {
  private CamelCase() {}

  /**
   * A later release may have written a value that this one lacks, which a rollback must survive.
   */
  static <E extends Enum<E>> E parse(String text, E[] values, E otherwise) {
    return Arrays.stream(values)
        .filter(value -> of(value).equals(text))
        .findFirst()
        .orElse(otherwise);
  }

  static String of(Enum<?> value) {
    StringBuilder name = new StringBuilder();
    for (String word : value.name().split("_", -1)) {
      name.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
    }
    return name.toString();
  }
}
