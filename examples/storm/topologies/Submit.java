import java.util.Arrays;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.topology.TopologyBuilder;

/** Submits topologies: the arguments are the folder of their files, and their names. */
public final class Submit {
  public static void main(String[] args) throws Exception {
    for (String name : Arrays.copyOfRange(args, 1, args.length)) {
      TopologyBuilder builder = new TopologyBuilder();
      builder.setSpout("sensors", new Sensors(args[0] + "/" + name));
      switch (name) {
        case "etl" -> Etl.addTo(builder);
        case "pred" -> Pred.addTo(builder);
        default -> throw new IllegalArgumentException("there is no topology " + name + ", only etl and pred");
      }
      StormSubmitter.submitTopology(name, config(), builder.createTopology());
    }
  }

  private static Config config() {
    Config config = new Config();
    config.setNumWorkers(2);
    config.setMaxSpoutPending(2000);
    config.registerSerialization(double[].class);
    config.registerSerialization(Reading.class);
    config.registerSerialization(Etl.Value.class);
    // By default an idle executor polls a thousand times before it sleeps, and then
    // every millisecond. Twenty of those leave little of a small machine.
    config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 0);
    config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, 5);
    config.put(Config.TOPOLOGY_SPOUT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, 5);
    return config;
  }
}
