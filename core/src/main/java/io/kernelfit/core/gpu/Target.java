package io.kernelfit.core.gpu;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one piece of GPU code was compiled for, such as {@code sm_90a} or {@code compute_80}. */
public record Target(Form form, ComputeCapability capability, Scope scope)
    implements Comparable<Target> {
  private static final Pattern NAME = Pattern.compile("(sm|compute|lto)_([1-9][0-9]{1,2})([af]?)");
  private static final Comparator<Target> ORDER =
      Comparator.comparing(Target::form)
          .thenComparing(Target::capability)
          .thenComparing(Target::scope);

  /** Machine code, PTX that the driver compiles, or link-time IR that never loads by itself. */
  public enum Form {
    CUBIN("sm"),
    PTX("compute"),
    LTO("lto");

    private final String prefix;

    Form(String prefix) {
      this.prefix = prefix;
    }
  }

  /** No suffix, {@code f} (one family) or {@code a} (one architecture). */
  public enum Scope {
    GENERAL(""),
    FAMILY("f"),
    ARCHITECTURE("a");

    private final String suffix;

    Scope(String suffix) {
      this.suffix = suffix;
    }

    public String suffix() {
      return suffix;
    }
  }

  /** Parses the form that {@link #toString} gives. */
  public static Target parse(String text) {
    Matcher name = NAME.matcher(text);
    if (!name.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a target such as sm_89 or compute_80");
    }
    Form form =
        switch (name.group(1)) {
          case "sm" -> Form.CUBIN;
          case "compute" -> Form.PTX;
          default -> Form.LTO;
        };
    Scope scope =
        switch (name.group(3)) {
          case "a" -> Scope.ARCHITECTURE;
          case "f" -> Scope.FAMILY;
          default -> Scope.GENERAL;
        };
    return new Target(form, ComputeCapability.ofSm(Integer.parseInt(name.group(2))), scope);
  }

  @Override
  public int compareTo(Target other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return form.prefix + "_" + capability.sm() + scope.suffix;
  }
}
