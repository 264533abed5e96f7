package io.kernelfit.e2e.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A program that runs until it is closed, or until this JVM exits. */
public final class Daemon implements AutoCloseable {
  private static final Set<Daemon> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(Daemon::close)));
  }

  private final Command command;
  private final Path log;
  private volatile Process process;

  public Daemon(Command command, Path log) {
    this.command = command;
    this.log = log;
    process = launch(command, log);
    RUNNING.add(this);
  }

  private static Process launch(Command command, Path log) {
    ProcessBuilder builder =
        new ProcessBuilder(command.words())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    builder.environment().putAll(command.env());
    try {
      return builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot start " + command.words().getFirst(), e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public Path log() {
    return log;
  }

  /** Throws if it has exited. */
  public void checkAlive() {
    if (!process.isAlive()) {
      throw new IllegalStateException(command.words().getFirst() + " has exited; see " + log);
    }
  }

  /** Sends a signal, such as STOP or CONT. */
  public void signal(String name) {
    Command.of("sh", "-c", "kill -" + name + " " + pid()).run();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Kills it with no warning, as a crash would. */
  public void kill() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }

  /** Kills it, if it runs, and starts it again. */
  public void restart() {
    kill();
    process = launch(command, log);
  }

  @Override
  public void close() {
    kill();
    RUNNING.remove(this);
  }
}
