package io.kernelfit.core.diagnosis;

import io.kernelfit.core.gpu.CudaError;
import io.kernelfit.core.gpu.Vendor;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** HIP's names and texts for the errors whose numbers it shares with CUDA. */
public final class HipErrors {
  private static final Map<CudaError, String> NAMES =
      new EnumMap<>(
          Map.ofEntries(
              Map.entry(CudaError.INVALID_VALUE, "InvalidValue"),
              Map.entry(CudaError.OUT_OF_MEMORY, "OutOfMemory"),
              Map.entry(CudaError.NOT_INITIALIZED, "NotInitialized"),
              Map.entry(CudaError.INVALID_CONFIGURATION, "InvalidConfiguration"),
              Map.entry(CudaError.INVALID_SYMBOL, "InvalidSymbol"),
              Map.entry(CudaError.INSUFFICIENT_DRIVER, "InsufficientDriver"),
              Map.entry(CudaError.INVALID_DEVICE_FUNCTION, "InvalidDeviceFunction"),
              Map.entry(CudaError.NO_DEVICE, "NoDevice"),
              Map.entry(CudaError.INVALID_DEVICE, "InvalidDevice"),
              Map.entry(CudaError.INVALID_IMAGE, "InvalidImage"),
              Map.entry(CudaError.NO_BINARY_FOR_GPU, "NoBinaryForGpu"),
              Map.entry(CudaError.ECC_UNCORRECTABLE, "ECCNotCorrectable"),
              Map.entry(CudaError.INVALID_PTX, "InvalidKernelFile"),
              Map.entry(CudaError.NOT_FOUND, "NotFound"),
              Map.entry(CudaError.ILLEGAL_ADDRESS, "IllegalAddress"),
              Map.entry(CudaError.LAUNCH_OUT_OF_RESOURCES, "LaunchOutOfResources"),
              Map.entry(CudaError.LAUNCH_TIMEOUT, "LaunchTimeOut"),
              Map.entry(CudaError.ASSERT, "Assert"),
              Map.entry(CudaError.LAUNCH_FAILED, "LaunchFailure"),
              Map.entry(CudaError.COOPERATIVE_LAUNCH_TOO_LARGE, "CooperativeLaunchTooLarge")));

  private static final Pattern NAME = Pattern.compile("(?<![a-z0-9])hiperror([a-z]+)");
  private static final String CALL =
      "(?<![\\w/.-])hip(?:malloc|free|mem|launch|module|device|stream|event|get|set|init)[a-z]{0,30}";
  private static final Pattern FROM_HIP =
      Pattern.compile(
          "(?<![\\w/.-])(?:(?:hip|rocm)[ _]?(?:runtime )?(?:error|fail|warning|call|kernel)|triton error \\[hip\\])|"
              + CALL);
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?:\\bhip(?: runtime)? (?:error|failure)|\\bhiperror_t|"
              + CALL
              + "(?:\\([^)]{0,100}\\))?:? (?:failed|returned))"
              + "(?: with)?(?: error| status)?(?: code)?[ :=#(\\[]{1,4}([0-9]{1,3})(?![\\w%/]|[.,:][0-9])");

  private HipErrors() {}

  /** Such as {@code hipErrorNoBinaryForGpu} or {@code cudaErrorNoKernelImageForDevice}. */
  public static String name(CudaError error, Vendor vendor) {
    return vendor == Vendor.AMD
        ? "hipError" + NAMES.getOrDefault(error, "Unknown")
        : error.runtimeName();
  }

  /** The error that a line in lower case tells of, if it is from HIP. */
  static @Nullable CudaError find(String line) {
    if (!line.contains("hip") && !line.contains("rocm")) {
      return null;
    }
    for (Matcher name = NAME.matcher(line); name.find(); ) {
      for (Map.Entry<CudaError, String> known : NAMES.entrySet()) {
        if (known.getValue().equalsIgnoreCase(name.group(1))) {
          return known.getKey();
        }
      }
    }
    if (!FROM_HIP.matcher(line).find()) {
      return null;
    }
    for (CudaError error : NAMES.keySet()) {
      if (line.contains(
          error == CudaError.INVALID_PTX
              ? "invalid kernel file"
              : error.text().toLowerCase(Locale.ROOT))) {
        return error;
      }
    }
    Matcher number = NUMBER.matcher(line);
    return number.find()
        ? CudaError.of(Integer.parseInt(number.group(1))).filter(NAMES::containsKey).orElse(null)
        : null;
  }
}
