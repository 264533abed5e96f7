package io.kernelfit.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A program to run to its end. */
public record Command(List<String> words, Map<String, String> env, String input) {

  /** How a program ended. */
  public record Result(int status, String out, String err) {}

  public static Command of(String... words) {
    return new Command(List.of(words), Map.of(), "");
  }

  public Command with(String... more) {
    List<String> all = new ArrayList<>(words);
    all.addAll(List.of(more));
    return new Command(all, env, input);
  }

  public Command withEnv(String name, String value) {
    Map<String, String> all = new HashMap<>(env);
    all.put(name, value);
    return new Command(words, all, input);
  }

  public Command withInput(String text) {
    return new Command(words, env, text);
  }

  /** Runs it, and gives its standard output. Throws if it fails. */
  public String run() {
    Result result = attempt();
    if (result.status() != 0) {
      throw new IllegalStateException(
          String.join(" ", words)
              + " exited with "
              + result.status()
              + ":\n"
              + result.err()
              + result.out());
    }
    return result.out();
  }

  /** Runs it, whatever comes of it. */
  public Result attempt() {
    try {
      ProcessBuilder builder = new ProcessBuilder(words);
      builder.environment().putAll(env);
      Process process = builder.start();
      CompletableFuture<String> out = drain(process.getInputStream());
      CompletableFuture<String> err = drain(process.getErrorStream());
      try (OutputStream stdin = process.getOutputStream()) {
        stdin.write(input.getBytes(UTF_8));
      }
      return new Result(process.onExit().join().exitValue(), out.join(), err.join());
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot run " + words.getFirst() + "; `make test` sets up what is needed", e);
    }
  }

  private static CompletableFuture<String> drain(InputStream stream) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (stream) {
            return new String(stream.readAllBytes(), UTF_8);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        Thread::startVirtualThread);
  }
}
