import java.util.function.Consumer;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** A bolt that turns a body of type T into any number of others, of the same message and sensor. */
abstract class Step<T> extends BaseBasicBolt {
  static final Fields FIELDS = new Fields("message", "sensor", "body");
  static final Fields BY_SENSOR = new Fields("sensor");

  abstract void apply(long message, int sensor, T body, Consumer<Object> emit);

  @Override
  @SuppressWarnings("unchecked")
  public final void execute(Tuple tuple, BasicOutputCollector collector) {
    long message = tuple.getLong(0);
    int sensor = tuple.getInteger(1);
    apply(message, sensor, (T) tuple.getValue(2), body -> collector.emit(new Values(message, sensor, body)));
  }

  @Override
  public final void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(FIELDS);
  }
}
