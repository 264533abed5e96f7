package io.kernelfit.scanner.binary;

/** What began as GPU code did not go on as it must. Whether that matters depends on where it is. */
final class DamagedCode extends Exception {

  DamagedCode(String message) {
    super(message, null, false, false);
  }
}
