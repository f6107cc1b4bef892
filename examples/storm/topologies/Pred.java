import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.apache.storm.topology.TopologyBuilder;

/** Predictive analytics: each reading is classified, and its air quality predicted and compared with the average. */
final class Pred {
  private static final int TARGET = Reading.NAMES.length - 1; // predicted from the others

  static void addTo(TopologyBuilder builder) {
    builder.setBolt("parse", new Parse()).shuffleGrouping("sensors");
    builder.setBolt("classify", new Classify()).shuffleGrouping("parse");
    builder.setBolt("regress", new Regress()).shuffleGrouping("parse");
    builder.setBolt("average", new Average()).fieldsGrouping("parse", Step.BY_SENSOR);
    builder.setBolt("error", new EstimateError()).fieldsGrouping("regress", Step.BY_SENSOR).fieldsGrouping("average", Step.BY_SENSOR);
    builder.setBolt("publish", new Publish()).shuffleGrouping("classify").shuffleGrouping("error");
  }

  static final class Parse extends Step<String> {
    @Override
    void apply(long message, int sensor, String senml, Consumer<Object> emit) {
      emit.accept(Reading.fromSenml(sensor, senml));
    }
  }

  /** A forest of decision trees. Its splits are drawn at random, since only the work matters here. */
  static final class Classify extends Step<Reading> {
    private static final int TREES = 500;
    private static final int SPLITS = 255;
    private static final String[] CLASSES = {"bad", "poor", "fair", "good"};
    private final byte[][] features = new byte[TREES][SPLITS];
    private final float[][] thresholds = new float[TREES][SPLITS];

    Classify() {
      Random random = new Random(1);
      for (int tree = 0; tree < TREES; tree++) {
        for (int split = 0; split < SPLITS; split++) {
          int feature = random.nextInt(TARGET);
          features[tree][split] = (byte) feature;
          thresholds[tree][split] = (float) (Reading.USUAL[feature] * (1 + random.nextGaussian() / 5));
        }
      }
    }

    @Override
    void apply(long message, int sensor, Reading reading, Consumer<Object> emit) {
      int[] votes = new int[CLASSES.length];
      int best = 0;
      for (int tree = 0; tree < TREES; tree++) {
        int node = 0;
        while (node < SPLITS) {
          node = 2 * node + (reading.values()[features[tree][node]] < thresholds[tree][node] ? 1 : 2);
        }
        int vote = node % CLASSES.length;
        best = ++votes[vote] > votes[best] ? vote : best;
      }
      emit.accept("{\"sensor\":" + sensor + ",\"class\":\"" + CLASSES[best] + "\"}");
    }
  }

  /** A linear model that learns as it goes, by normalised least mean squares. */
  static final class Regress extends Step<Reading> {
    private final double[] weights = new double[TARGET];

    @Override
    void apply(long message, int sensor, Reading reading, Consumer<Object> emit) {
      double[] x = reading.values();
      double predicted = 0;
      double norm = 1;
      for (int i = 0; i < TARGET; i++) {
        predicted += weights[i] * x[i];
        norm += x[i] * x[i];
      }
      for (int i = 0; i < TARGET; i++) {
        weights[i] += 0.01 * (x[TARGET] - predicted) * x[i] / norm;
      }
      emit.accept(predicted);
    }
  }

  static final class Average extends Step<Reading> {
    private final Map<Integer, Double> averages = new HashMap<>();

    @Override
    void apply(long message, int sensor, Reading reading, Consumer<Object> emit) {
      emit.accept(averages.merge(sensor, reading.values()[TARGET], (average, value) -> average + (value - average) / 10));
    }
  }

  /** Gives the gap between a message's prediction and its average, whichever comes first. */
  static final class EstimateError extends Step<Double> {
    private final Map<Long, Double> waiting = new HashMap<>();

    @Override
    void apply(long message, int sensor, Double estimate, Consumer<Object> emit) {
      Double other = waiting.remove(message);
      if (other == null) {
        waiting.put(message, estimate);
      } else {
        emit.accept("{\"sensor\":" + sensor + ",\"error\":" + Math.abs(estimate - other) + "}");
      }
    }
  }
}
