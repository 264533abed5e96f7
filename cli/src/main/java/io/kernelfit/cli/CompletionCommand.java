package io.kernelfit.cli;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * Shell completion for {@code kernelfit}, and the answers that kubectl's own completion asks a
 * plugin for.
 */
@Command(
    name = "completion",
    description = "Prints a completion script for bash or zsh: source <(kernelfit completion)")
final class CompletionCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(
      arity = "0..1",
      paramLabel = "SHELL",
      description = "bash or zsh. One script serves both.")
  private String shell = "bash";

  @Spec private @Nullable CommandSpec spec;

  CompletionCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() {
    if (!Set.of("bash", "zsh").contains(shell)) {
      throw new IllegalArgumentException(
          "there is a script for bash and zsh only; kubectl's own completion also covers `kubectl kernelfit` in other shells");
    }
    console.out().print(AutoComplete.bash("kernelfit", requireNonNull(spec).root().commandLine()));
    return 0;
  }

  /**
   * One candidate a line for the last word, then Cobra's directive: 0 lets the shell offer files,
   * and 4 does not.
   */
  static int answer(Console console, CommandSpec root, List<String> words) {
    String typed = words.isEmpty() ? "" : words.getLast();
    CommandSpec command =
        words.stream()
            .limit(Math.max(0, words.size() - 1))
            .flatMap(name -> Stream.ofNullable(root.subcommands().get(name)))
            .findFirst()
            .map(picocli.CommandLine::getCommandSpec)
            .orElse(root);
    Set<String> all =
        typed.startsWith("-") ? command.optionsMap().keySet() : command.subcommands().keySet();
    List<String> candidates = all.stream().filter(each -> each.startsWith(typed)).sorted().toList();
    candidates.forEach(console.out()::println);
    console.out().println(candidates.isEmpty() ? ":0" : ":4");
    console.out().flush();
    return 0;
  }
}
