package io.kernelfit.cli;

import io.kernelfit.core.text.SafeText;
import java.io.IOException;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. Whatever goes wrong exits with 2, since 1 and 3 are verdicts. */
@Command(
    name = "kernelfit",
    description = "Tells which GPUs can run an image, from the GPU code that is in it.",
    mixinStandardHelpOptions = true,
    versionProvider = Kernelfit.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100)
public final class Kernelfit {
  static final int ERROR = 2;

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "kernelfit "
            + Objects.requireNonNullElse(
                Kernelfit.class.getPackage().getImplementationVersion(), "(unpackaged)")
      };
    }
  }

  private Kernelfit() {}

  public static void main(String[] args) {
    System.exit(run(Console.system(), args));
  }

  /** Runs one command line, and gives its exit status. */
  public static int run(Console console, String... args) {
    try {
      int status =
          new CommandLine(new Kernelfit())
              .addSubcommand(new ScanCommand(console))
              .addSubcommand(new CheckCommand(console))
              .addSubcommand(new PublishCommand(console))
              .addSubcommand(new DiagnoseCommand(console))
              .addSubcommand(new PoolLabelsCommand(console))
              .addSubcommand(new CommandLine.HelpCommand())
              .setOut(console.out())
              .setErr(console.err())
              .setExpandAtFiles(false)
              .setCaseInsensitiveEnumValuesAllowed(true)
              .setParameterExceptionHandler((e, _) -> misused(console, e))
              .setExecutionExceptionHandler((e, _, _) -> failed(console, e))
              .execute(args);
      return console.out().checkError()
          ? failed(console, new IOException("could not write the result"))
          : status;
    } catch (RuntimeException | Error e) {
      return failed(console, e);
    } finally {
      console.err().flush();
    }
  }

  private static int misused(Console console, ParameterException e) {
    console.err().println("kernelfit: " + message(e));
    UnmatchedArgumentException.printSuggestions(e, console.err());
    console
        .err()
        .println("See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
    return ERROR;
  }

  private static int failed(Console console, Throwable e) {
    if (e instanceof IOException || e instanceof IllegalArgumentException) {
      console.err().println("kernelfit: " + message(e));
    } else if (e instanceof OutOfMemoryError) {
      console
          .err()
          .println("kernelfit: out of memory; allow more, as with KERNELFIT_JAVA_OPTS=-Xmx4g");
    } else {
      console.err().println("kernelfit: internal error; please report it with this trace");
      e.printStackTrace(console.err());
    }
    return ERROR;
  }

  private static String message(Throwable e) {
    return SafeText.line(Objects.requireNonNullElse(e.getMessage(), e.toString()), 2000);
  }
}
