import java.util.Random;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What one made-up street sensor reports. A value that is not known is NaN. */
record Reading(int sensor, double[] values) {
  static final int SENSORS = 1000;
  static final String[] NAMES = {"temperature", "humidity", "light", "dust", "air_quality"};
  static final double[] USUAL = {20, 50, 2000, 300, 40};

  private static final Pattern ENTRY = Pattern.compile("\\{\"n\":\"(\\w+)\",\"v\":([^}]+)}");

  /** One value in fifty is a glitch, far out of range. */
  static Reading madeUp(Random random) {
    double[] values = new double[NAMES.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = USUAL[i] * (random.nextInt(50) == 0 ? 100 : 1 + random.nextGaussian() / 5);
    }
    return new Reading(random.nextInt(SENSORS), values);
  }

  static Reading fromSenml(int sensor, String senml) {
    double[] values = new double[NAMES.length];
    Matcher entry = ENTRY.matcher(senml);
    for (int i = 0; i < values.length; i++) {
      values[i] = entry.find() && entry.group(1).equals(NAMES[i]) ? Double.parseDouble(entry.group(2)) : Double.NaN;
    }
    return new Reading(sensor, values);
  }

  String toSenml() {
    StringJoiner pack = new StringJoiner(",", "[{\"bn\":\"sensor-" + sensor + "/\"},", "]");
    for (int i = 0; i < values.length; i++) {
      if (!Double.isNaN(values[i])) {
        pack.add("{\"n\":\"" + NAMES[i] + "\",\"v\":" + values[i] + "}");
      }
    }
    return pack.toString();
  }
}
