package vrb.storm;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** The counts of one spout in one worker. No call blocks. */
final class Meter {
  static final String LATENCY = "storm_complete_latency_seconds";
  static final String EMITTED = "storm_spout_emitted_total";
  static final String FAILED = "storm_spout_failed_total";

  // The usual SLOs are bounds, so that whether one is met needs no interpolation.
  private static final long[] BOUNDS_MS = {
    1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, 50, 60, 75, 100, 125, 150, 175, 200, 250, 300, 400, 500, 600, 750,
    1_000, 1_500, 2_000, 3_000, 5_000, 7_500, 10_000, 15_000, 20_000, 30_000, 60_000, 120_000, 300_000,
  };

  private final String labels;
  private final AtomicLongArray buckets = new AtomicLongArray(BOUNDS_MS.length + 1);
  private final LongAdder totalMs = new LongAdder();
  private final LongAdder emitted = new LongAdder();
  private final LongAdder failed = new LongAdder();

  Meter(String topology, String spout) {
    labels = "topology=" + quoted(topology) + ",spout=" + quoted(spout);
  }

  static String quoted(String value) {
    return '"' + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }

  void emitted() {
    emitted.increment();
  }

  void failed() {
    failed.increment();
  }

  void completed(long ms) {
    int found = Arrays.binarySearch(BOUNDS_MS, ms);
    buckets.incrementAndGet(found >= 0 ? found : -found - 1);
    totalMs.add(Math.max(0, ms)); // the acker's clock may be set back
  }

  void writeLatency(StringBuilder page) {
    long count = 0;
    for (int i = 0; i < buckets.length(); i++) {
      count += buckets.get(i);
      Object bound = i < BOUNDS_MS.length ? BOUNDS_MS[i] / 1e3 : "+Inf";
      write(page, LATENCY + "_bucket", ",le=\"" + bound + '"', count);
    }
    write(page, LATENCY + "_sum", "", totalMs.sum() / 1e3);
    write(page, LATENCY + "_count", "", count);
  }

  void writeEmitted(StringBuilder page) {
    write(page, EMITTED, "", emitted.sum());
  }

  void writeFailed(StringBuilder page) {
    write(page, FAILED, "", failed.sum());
  }

  private void write(StringBuilder page, String name, String moreLabels, Number value) {
    page.append(name).append('{').append(labels).append(moreLabels).append("} ").append(value).append('\n');
  }
}
