import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.OptionalLong;

/**
 * A file with a line "DUE DONE" for each message, in Unix milliseconds. It holds the true
 * latency, for a judge that trusts neither vrb nor the hook, and it outlives the worker.
 */
final class Ledger {
  private static final int TAIL_BYTES = 4096;

  private final Path path;
  private final StringBuilder unwritten = new StringBuilder();

  Ledger(Path path) throws IOException {
    this.path = path;
    Files.writeString(path, "", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  /** Says how far an earlier worker came, so that what fell due since is still offered. */
  OptionalLong lastDue() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      byte[] tail = new byte[(int) Math.min(TAIL_BYTES, file.length())];
      file.seek(file.length() - tail.length);
      file.readFully(tail);
      return Arrays.stream(new String(tail, StandardCharsets.US_ASCII).split("\n"))
          .skip(1) // it may be part of a line
          .mapToLong(line -> Long.parseLong(line.split(" ")[0]))
          .max();
    }
  }

  void add(long due, long done) {
    unwritten.append(due).append(' ').append(done).append('\n');
  }

  void flush() {
    try {
      Files.writeString(path, unwritten, StandardOpenOption.APPEND);
      unwritten.setLength(0);
    } catch (IOException problem) {
      throw new UncheckedIOException(problem);
    }
  }
}
