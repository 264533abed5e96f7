package io.kernelfit.agent.command;

import io.kernelfit.core.text.SafeText;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads durations as Kubernetes writes them: {@code 90s}, {@code 1.5h}, {@code 1h30m}. */
final class Durations {
  private static final Pattern PART =
      Pattern.compile("\\G([0-9]{1,9}(?:\\.[0-9]+)?) ?(ms|[smhd]) ?");
  private static final Duration LONGEST = Duration.ofDays(3650);

  private Durations() {}

  static Duration parse(String text) {
    String plain = text.strip().toLowerCase(Locale.ROOT);
    Matcher part = PART.matcher(plain);
    double millis = 0;
    int end = 0;
    while (part.find()) {
      millis += Double.parseDouble(part.group(1)) * unit(part.group(2)).toMillis();
      end = part.end();
    }
    if (end < plain.length() || millis < 1 || millis > LONGEST.toMillis()) {
      throw new TypeConversionException(
          SafeText.quoted(text) + " is not a duration from 1ms to 3650d, such as 30s, 5m or 1h30m");
    }
    return Duration.ofMillis((long) millis);
  }

  private static Duration unit(String name) {
    return switch (name) {
      case "ms" -> Duration.ofMillis(1);
      case "s" -> Duration.ofSeconds(1);
      case "m" -> Duration.ofMinutes(1);
      case "h" -> Duration.ofHours(1);
      default -> Duration.ofDays(1);
    };
  }
}
