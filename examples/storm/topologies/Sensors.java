import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Values;
import org.slf4j.LoggerFactory;

/**
 * Offers messages in batches of ten, at random gaps. Each is due at its time
 * whether or not the topology is ready for it, as it would be at a broker.
 */
final class Sensors extends BaseRichSpout {
  private static final int BATCH = 10;
  private static final int MOST_RATE = 100_000;
  private static final long TICK_MS = 100;

  private final String files;
  private final Random random = new Random();
  private transient SpoutOutputCollector collector;
  private transient Ledger ledger;
  private int rate;
  private double nextDue;
  private long tickedAt;
  private boolean warned;

  Sensors(String files) {
    this.files = files;
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(Step.FIELDS);
  }

  @Override
  public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
    this.collector = collector;
    try {
      ledger = new Ledger(Path.of(files + ".ledger"));
      nextDue = ledger.lastDue().orElse(System.currentTimeMillis());
    } catch (IOException problem) {
      throw new UncheckedIOException(problem);
    }
  }

  @Override
  public void nextTuple() {
    long now = System.currentTimeMillis();
    if (now - tickedAt >= TICK_MS) {
      tickedAt = now;
      ledger.flush();
      readRate();
    }
    if (rate == 0) {
      nextDue = now;
    } else if (nextDue <= now) {
      for (int i = 0; i < BATCH; i++) {
        emit((long) nextDue);
      }
      nextDue += random.nextExponential() * 1000 * BATCH / rate;
    }
  }

  @Override
  public void ack(Object due) {
    ledger.add((Long) due, System.currentTimeMillis());
  }

  @Override
  public void fail(Object due) {
    emit((Long) due);
  }

  private void emit(long due) {
    Reading reading = Reading.madeUp(random);
    collector.emit(new Values(random.nextLong(), reading.sensor(), reading.toSenml()), due);
  }

  /** Keeps the last good rate, at first 0, while the file has none. */
  private void readRate() {
    try {
      int written = Integer.parseInt(Files.readString(Path.of(files + ".rate")).strip());
      if (written < 0 || written > MOST_RATE) {
        throw new IllegalArgumentException("the rate must be from 0 to " + MOST_RATE);
      }
      rate = written;
      warned = false;
    } catch (IOException | IllegalArgumentException problem) {
      if (!warned) {
        LoggerFactory.getLogger(Sensors.class).warn("Keeping the rate of {}/s: {}.rate: {}", rate, files, problem.toString());
      }
      warned = true;
    }
  }
}
