package io.kernelfit.agent.command;

import io.kernelfit.core.text.SafeText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
    name = "kernelfit-agent",
    description = "Proves what a machine's GPUs run.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    showDefaultValues = true,
    scope = ScopeType.INHERIT,
    subcommands = {ProbeCommand.class, RunCommand.class})
public final class Main {
  private Main() {}

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"kernelfit-agent " + Objects.toString(version, "(unpackaged)")};
    }
  }

  public static void main(String[] args) {
    System.setProperty("org.slf4j.simpleLogger.showDateTime", "true");
    System.setProperty("org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ssXXX");
    System.setProperty("org.slf4j.simpleLogger.showThreadName", "false");
    System.setProperty("org.slf4j.simpleLogger.showLogName", "false");
    System.setProperty("org.slf4j.simpleLogger.log.io.kernelfit", "info");
    System.setProperty(
        "org.slf4j.simpleLogger.log.io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils",
        "error");
    CommandLine commandLine =
        new CommandLine(new Main())
            .registerConverter(Duration.class, Durations::parse)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(Main::failed);
    System.exit(commandLine.execute(args));
  }

  private static int failed(Exception e, CommandLine command, CommandLine.ParseResult parsed)
      throws Exception {
    if (e instanceof CancellationException) {
      // A signal is ending the process, and sets its exit status.
      return CommandLine.ExitCode.SOFTWARE;
    }
    if (!(e instanceof IOException || e instanceof UncheckedIOException)) {
      throw e;
    }
    command
        .getErr()
        .println("kernelfit-agent: " + SafeText.line(String.valueOf(e.getMessage()), 500));
    return CommandLine.ExitCode.USAGE;
  }
}
