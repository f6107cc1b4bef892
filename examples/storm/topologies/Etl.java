import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.storm.topology.TopologyBuilder;

/** Extract, transform and load: a chain that splits each message into its values, cleans them and joins them again. */
final class Etl {
  static void addTo(TopologyBuilder builder) {
    builder.setBolt("parse", new Parse()).shuffleGrouping("sensors");
    builder.setBolt("range", new RangeFilter()).shuffleGrouping("parse");
    builder.setBolt("bloom", new BloomFilter()).shuffleGrouping("range");
    builder.setBolt("interpolate", new Interpolate()).fieldsGrouping("bloom", Step.BY_SENSOR);
    builder.setBolt("join", new Join()).fieldsGrouping("interpolate", Step.BY_SENSOR);
    builder.setBolt("annotate", new Annotate()).shuffleGrouping("join");
    builder.setBolt("publish", new Publish()).shuffleGrouping("annotate");
  }

  /** One of a reading's values, by its index in {@link Reading#NAMES}. */
  record Value(int kind, double number) {
    Value unknown() {
      return new Value(kind, Double.NaN);
    }
  }

  static final class Parse extends Step<String> {
    @Override
    void apply(long message, int sensor, String senml, Consumer<Object> emit) {
      double[] values = Reading.fromSenml(sensor, senml).values();
      for (int kind = 0; kind < values.length; kind++) {
        emit.accept(new Value(kind, values[kind]));
      }
    }
  }

  static final class RangeFilter extends Step<Value> {
    @Override
    void apply(long message, int sensor, Value value, Consumer<Object> emit) {
      boolean plausible = value.number() >= 0 && value.number() <= 3 * Reading.USUAL[value.kind()];
      emit.accept(plausible ? value : value.unknown());
    }
  }

  /** Trusts only the sensors that were calibrated: all but every hundredth. */
  static final class BloomFilter extends Step<Value> {
    private static final int BITS = 1 << 14;
    private static final int HASHES = 7;
    private final BitSet calibrated = new BitSet(BITS);

    BloomFilter() {
      for (int sensor = 0; sensor < Reading.SENSORS; sensor++) {
        for (int hash = 0; hash < HASHES && sensor % 100 != 0; hash++) {
          calibrated.set(bit(sensor, hash));
        }
      }
    }

    private static int bit(int sensor, int hash) {
      return Math.floorMod((sensor * HASHES + hash) * 0x9E3779B97F4A7C15L >> 32, BITS);
    }

    @Override
    void apply(long message, int sensor, Value value, Consumer<Object> emit) {
      boolean known = true;
      for (int hash = 0; hash < HASHES; hash++) {
        known &= calibrated.get(bit(sensor, hash));
      }
      emit.accept(known ? value : value.unknown());
    }
  }

  /** Fills a gap with the sensor's moving average. */
  static final class Interpolate extends Step<Value> {
    private final Map<Integer, double[]> averages = new HashMap<>();

    @Override
    void apply(long message, int sensor, Value value, Consumer<Object> emit) {
      double[] average = averages.computeIfAbsent(sensor, unseen -> Reading.USUAL.clone());
      if (Double.isNaN(value.number())) {
        emit.accept(new Value(value.kind(), average[value.kind()]));
      } else {
        average[value.kind()] += (value.number() - average[value.kind()]) / 5;
        emit.accept(value);
      }
    }
  }

  static final class Join extends Step<Value> {
    private final Map<Long, List<Value>> partial = new HashMap<>();

    @Override
    void apply(long message, int sensor, Value value, Consumer<Object> emit) {
      List<Value> parts = partial.computeIfAbsent(message, first -> new ArrayList<>());
      parts.add(value);
      if (parts.size() == Reading.NAMES.length) {
        double[] values = new double[parts.size()];
        partial.remove(message).forEach(part -> values[part.kind()] = part.number());
        emit.accept(new Reading(sensor, values));
      }
    }
  }

  /** Says where the sensor is, and writes the reading as SenML again. */
  static final class Annotate extends Step<Reading> {
    private static final String[] DISTRICTS = {"harbour", "old town", "station", "airport", "park", "mills", "campus"};

    @Override
    void apply(long message, int sensor, Reading reading, Consumer<Object> emit) {
      emit.accept("{\"district\":\"" + DISTRICTS[sensor % DISTRICTS.length] + "\",\"senml\":" + reading.toSenml() + "}");
    }
  }
}
