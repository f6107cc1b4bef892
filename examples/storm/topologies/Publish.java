import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.Deflater;

/** Compresses a result, as for a thin uplink. It goes nowhere, so that no broker is needed. */
final class Publish extends Step<String> {
  private transient Deflater deflater;

  @Override
  void apply(long message, int sensor, String result, Consumer<Object> emit) {
    if (deflater == null) {
      deflater = new Deflater();
    }
    deflater.reset();
    deflater.setInput(result.getBytes(StandardCharsets.UTF_8));
    deflater.finish();
    byte[] packet = new byte[2 * result.length() + 64];
    emit.accept(Arrays.copyOf(packet, deflater.deflate(packet)));
  }
}
