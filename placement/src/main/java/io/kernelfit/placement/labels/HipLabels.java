package io.kernelfit.placement.labels;

import io.kernelfit.core.gpu.Chip;
import io.kernelfit.core.gpu.Device;
import io.kernelfit.core.gpu.Gfx;
import io.kernelfit.core.gpu.HipDevice;
import io.kernelfit.core.gpu.Modes;
import io.kernelfit.core.gpu.Modes.Mode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The labels that only AMD's nodes have. */
public final class HipLabels {
  private static final Pattern PROCESSOR =
      Pattern.compile(Pattern.quote(LabelKeys.PREFIX) + "gfx-([1-9][0-9]?[0-9a-f]{2})");

  private HipLabels() {}

  /**
   * The value of a processor's label for some of its GPUs: {@code sramecc-on.xnack-off}, or {@code
   * true} without modes.
   */
  public static String value(Collection<HipDevice> devices) {
    String value =
        Stream.of(spell("sramecc", devices, Modes::sramecc), spell("xnack", devices, Modes::xnack))
            .filter(part -> !part.isEmpty())
            .collect(Collectors.joining("."));
    return value.isEmpty() ? "true" : value;
  }

  static void add(NodeProfile node, Map<String, String> labels) {
    List<Chip> chips = node.chips();
    labels.put(LabelKeys.GFX, chips.getFirst().toString());
    labels.put(LabelKeys.GFX_MAX, chips.getLast().toString());
    if (chips.size() > 2) {
      boolean named =
          chips.size() == 3 && chips.get(1) instanceof Gfx middle && Gfx.ALL.contains(middle);
      labels.put(LabelKeys.GFX_BETWEEN, named ? chips.get(1).toString() : LabelKeys.UNLISTED);
    }
    node.devices().stream()
        .map(HipDevice.class::cast)
        .collect(Collectors.groupingBy(HipDevice::chip))
        .forEach((chip, devices) -> labels.put(LabelKeys.processor(chip), value(devices)));
  }

  /** One for each processor in each of its modes. */
  static List<Device> read(Map<String, String> labels) {
    List<Device> devices = new ArrayList<>();
    labels.forEach((key, value) -> {
      Matcher processor = PROCESSOR.matcher(key);
      if (processor.matches()) {
        for (Mode sramecc : modes("sramecc", value)) {
          modes("xnack", value)
              .forEach(xnack ->
                  devices.add(
                      new HipDevice(
                          Gfx.parse("gfx" + processor.group(1)), new Modes(sramecc, xnack))));
        }
      }
    });
    return devices;
  }

  private static String spell(
      String feature, Collection<HipDevice> devices, Function<Modes, Mode> of) {
    List<Mode> modes = devices.stream().map(HipDevice::modes).map(of).distinct().toList();
    if (modes.size() > 1) {
      return feature + "-mixed";
    }
    return modes.getFirst() == Mode.UNSTATED
        ? ""
        : feature + "-" + modes.getFirst().name().toLowerCase(Locale.ROOT);
  }

  private static List<Mode> modes(String feature, String value) {
    if (value.contains(feature + "-mixed")) {
      return List.of(Mode.OFF, Mode.ON);
    }
    return List.of(
        value.contains(feature) ? Mode.of(value.contains(feature + "-on")) : Mode.UNSTATED);
  }
}
