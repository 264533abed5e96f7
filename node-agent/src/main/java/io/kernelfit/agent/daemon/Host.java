package io.kernelfit.agent.daemon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the kernel says about this machine. Each answer is empty where it says nothing. */
public record Host(Path root) {

  public String bootId() {
    return read("proc/sys/kernel/random/boot_id");
  }

  /** From sysfs, since a container runtime may put a copy in place of /proc/driver/nvidia. */
  String kernelModuleVersion() {
    return read("sys/module/nvidia/version");
  }

  private String read(String file) {
    try {
      return Files.readString(root.resolve(file)).strip();
    } catch (IOException absent) {
      return "";
    }
  }
}
