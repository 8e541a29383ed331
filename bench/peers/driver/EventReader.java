import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.Closeable;
import java.io.IOException;
import java.time.LocalDate;

/**
 * Decodes a workload's JSON lines as cheaply as the JVM can. It favours the peers by relying on
 * the generator's field order and timestamp format, which Weir does not.
 */
final class EventReader implements Closeable {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER).build();

  private final JsonParser parser;
  private final SerializedString[] names;
  private final Workload.Type[] types;

  EventReader(Workload workload) throws IOException {
    parser = JSON.createParser(workload.events().toFile());
    var columns = workload.columns();
    names =
        columns.stream().map(c -> new SerializedString(c.name())).toArray(SerializedString[] ::new);
    types = columns.stream().map(Workload.Column::type).toArray(Workload.Type[] ::new);
  }

  /** The next event's values, with timestamps as epoch milliseconds; null at the end. */
  Object[] next() throws IOException {
    if (parser.nextToken() == null) {
      return null;
    }
    Object[] event = new Object[types.length];
    for (int i = 0; i < event.length; i++) {
      if (!parser.nextFieldName(names[i])) {
        throw new IOException("expected " + names[i] + " at " + parser.currentLocation());
      }
      parser.nextToken();
      event[i] = switch (types[i]) {
        case TIMESTAMPTZ -> epochMillis(parser.getTextCharacters(), parser.getTextOffset());
        case BIGINT -> parser.getLongValue();
        case INTEGER -> parser.getIntValue();
        case DOUBLE -> parser.getDoubleValue();
        case TEXT -> parser.getText();
      };
    }
    parser.nextToken();
    return event;
  }

  long bytesRead() {
    return parser.currentLocation().getByteOffset();
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  /** Reads 2026-03-02T09:30:00.000Z. Instant.parse would cost more than the rest of the row. */
  private static long epochMillis(char[] text, int at) {
    long days = LocalDate.of(digits(text, at, 4), digits(text, at + 5, 2), digits(text, at + 8, 2))
                    .toEpochDay();
    long minutes = (days * 24 + digits(text, at + 11, 2)) * 60 + digits(text, at + 14, 2);
    return (minutes * 60 + digits(text, at + 17, 2)) * 1000 + digits(text, at + 20, 3);
  }

  private static int digits(char[] text, int at, int count) {
    int value = 0;
    for (int i = at; i < at + count; i++) {
      value = value * 10 + text[i] - '0';
    }
    return value;
  }
}
