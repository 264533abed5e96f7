package io.kernelfit.core.gpu;

import io.kernelfit.core.gpu.Target.Form;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of NVIDIA's targets, such as {@code sm_90a} or {@code compute_80}. */
public record CudaTarget(Form form, ComputeCapability capability, Scope scope) implements Target {
  private static final Pattern NAME = Pattern.compile("(sm|compute|lto)_([1-9][0-9]{1,2})([af]?)");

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
  public static CudaTarget parse(String text) {
    Matcher name = NAME.matcher(text);
    if (!name.matches()) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a target such as sm_89 or compute_80");
    }
    Form form =
        switch (name.group(1)) {
          case "sm" -> Form.MACHINE;
          case "compute" -> Form.PORTABLE;
          default -> Form.LTO;
        };
    Scope scope =
        switch (name.group(3)) {
          case "a" -> Scope.ARCHITECTURE;
          case "f" -> Scope.FAMILY;
          default -> Scope.GENERAL;
        };
    return new CudaTarget(form, ComputeCapability.ofSm(Integer.parseInt(name.group(2))), scope);
  }

  @Override
  public Chip chip() {
    return capability;
  }

  @Override
  public String toString() {
    String prefix =
        switch (form) {
          case MACHINE -> "sm";
          case PORTABLE -> "compute";
          case LTO -> "lto";
        };
    return prefix + "_" + capability.sm() + scope.suffix;
  }
}
