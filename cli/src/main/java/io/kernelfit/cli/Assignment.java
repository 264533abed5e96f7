package io.kernelfit.cli;

import io.kernelfit.core.text.SafeText;
import java.util.Map;

/** An option's value of the form {@code NAME=VALUE}. */
final class Assignment {
  private Assignment() {}

  static Map.Entry<String, String> parse(String option, String form, String text) {
    int equals = text.indexOf('=');
    if (equals < 0 || text.substring(0, equals).isBlank()) {
      throw new IllegalArgumentException(
          option + " takes " + form + ", not " + SafeText.quoted(text));
    }
    return Map.entry(text.substring(0, equals).strip(), text.substring(equals + 1));
  }
}
