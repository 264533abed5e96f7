package io.kernelfit.operator.images;

import io.kernelfit.api.image.Exclusion;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Compares exclusions by what they exclude, whatever failure taught them. */
public final class Exclusions {
  private Exclusions() {}

  public static boolean same(Exclusion one, Exclusion other) {
    return one.workload.equals(other.workload)
        && Objects.equals(one.architecture, other.architecture)
        && Objects.equals(one.driver, other.driver)
        && Objects.equals(one.driverUpTo, other.driverUpTo);
  }

  public static List<Exclusion> union(List<Exclusion> first, List<Exclusion> second) {
    List<Exclusion> all = new ArrayList<>();
    for (Exclusion next : Stream.concat(first.stream(), second.stream()).toList()) {
      if (all.stream().noneMatch(each -> same(each, next))) {
        all.add(next);
      }
    }
    return all;
  }
}
