import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPEventService;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPStatement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs windowed queries with one statement for each shape, and a context partition for each open
 * window, whose constants come from the event that opened it. Windows add up slices of one slide,
 * so an event updates one partition of a query however many of its windows overlap.
 *
 * <p>Events are in order, so nothing waits for a watermark. Esper's clock moves only at the edge of
 * a slice: there the slices end, and one millisecond later the windows do. Ending them with an
 * event would take time that grows with the square of their number.
 */
public final class Monitors {
  private static final Pattern MONITOR = Pattern.compile("SELECT window_end, .* FROM "
      + "(?:tumble|hop)\\(\\w+, ts, interval '(?<slide>\\d+) seconds'"
      + "(?:, interval '(?<size>\\d+) seconds')?\\) WHERE (?<filter>.*) GROUP BY .* "
      + "HAVING (?<aggregate>max|sum|avg)\\((?<column>\\w+)\\) > (?<limit>.*)");
  private static final Pattern PARAMETER = Pattern.compile("\\?:(p\\d+):([\\w.]+)");

  private static final String COMMON = """
      @public create variable long lifetime = 1;
      @public create objectarray schema Partial (query string, trades long, amount double)""";
  private static final String SLICE = """
      @public @buseventtype create objectarray schema %1$s (query string%2$s);
      create context Slices initiated by %1$s as o terminated after lifetime milliseconds;
      context Slices insert into Partial
        select context.o.query as query, count(*) as trades, cast(%3$s, double) as amount
        from %4$s having count(*) > 0 output snapshot when terminated""";
  private static final String WINDOW = """
      @public @buseventtype create objectarray schema %1$s (query string, bar double);
      create context Windows initiated by %1$s as o terminated after lifetime milliseconds;
      context Windows select context.o.query, current_timestamp - 1, sum(trades), %2$s
        from Partial(query = context.o.query) having %2$s > context.o.bar
        output snapshot when terminated""";
  private static final Map<String, String> MEASURES =
      Map.of("max", "max(amount)", "sum", "sum(amount)", "avg", "sum(amount) / sum(trades)");

  /** The event that opens one query's context partition. */
  private record Opening(EventSender sender, Object[] event) {}

  /** The queries with one slide and size, in milliseconds. */
  private record Cadence(long slide, long size, List<Opening> slices, List<Opening> windows) {}

  public record Subscriber(Trial trial) {
    public void update(Object[] row) {
      trial.emit((String) row[0], Arrays.copyOfRange(row, 1, row.length));
    }
  }

  private final Workload workload;
  private final Configuration configuration;
  private final EPRuntime runtime;
  private final EPEventService events;
  private final Map<List<String>, EventSender> shapes = new HashMap<>();
  private final Map<List<Long>, Cadence> cadences = new HashMap<>();
  private String common;
  private long longestMillis;
  private long nextEdge;

  Monitors(Workload workload, Configuration configuration, EPRuntime runtime) {
    this.workload = workload;
    this.configuration = configuration;
    this.runtime = runtime;
    events = runtime.getEventService();
  }

  void run(Trial trial) throws Exception {
    events.advanceTime(0);
    common = deploy(COMMON)[0].getDeploymentId();
    for (Workload.Query query : workload.queries()) {
      register(query, trial);
    }
    EventSender sender = events.getEventSender(workload.stream());
    trial.feed(event -> {
      long time = (Long) event[0];
      if (nextEdge == 0) {
        begin(time);
      }
      while (time >= nextEdge) {
        crossEdge(true);
      }
      sender.sendEvent(event);
    });
    for (long end = nextEdge + longestMillis; nextEdge <= end;) {
      crossEdge(false);
    }
  }

  private void register(Workload.Query query, Trial trial) throws Exception {
    Matcher parts = Workload.match(MONITOR, query.select());
    long slide = 1000 * Long.parseLong(parts.group("slide"));
    long size = parts.group("size") == null ? slide : 1000 * Long.parseLong(parts.group("size"));
    String aggregate = parts.group("aggregate");
    String partial = aggregate.replace("avg", "sum") + "(" + parts.group("column") + ")";

    Epl filter = Epl.parameterised(
        "SELECT * FROM " + workload.stream() + " WHERE " + parts.group("filter"), workload);
    StringBuilder fields = new StringBuilder();
    String from = PARAMETER.matcher(filter.text().replace("SELECT * FROM ", "")).replaceAll(p -> {
      fields.append(", ").append(p.group(1)).append(' ').append(p.group(2));
      return "context.o.$1";
    });
    List<Object> constants = new ArrayList<>(List.of(query.name()));
    constants.addAll(filter.parameters());

    Cadence cadence = cadences.computeIfAbsent(List.of(slide, size),
        key -> new Cadence(slide, size, new ArrayList<>(), new ArrayList<>()));
    cadence.slices().add(
        new Opening(shape(null, SLICE, fields.toString(), partial, from), constants.toArray()));
    cadence.windows().add(new Opening(shape(new Subscriber(trial), WINDOW, MEASURES.get(aggregate)),
        new Object[] {query.name(), Double.valueOf(parts.group("limit"))}));
    longestMillis = Math.max(longestMillis, size);
  }

  /** Deploys a module if it is new, and returns the sender of the events that open it. */
  private EventSender shape(Subscriber subscriber, String module, String... blanks)
      throws Exception {
    List<String> key = List.of(blanks);
    if (!shapes.containsKey(key)) {
      List<String> values = new ArrayList<>(key);
      values.add(0, "Opening" + shapes.size());
      EPStatement[] statements = deploy(module.formatted(values.toArray()));
      if (subscriber != null) {
        statements[statements.length - 1].setSubscriber(subscriber);
      }
      shapes.put(key, events.getEventSender(values.get(0)));
    }
    return shapes.get(key);
  }

  private EPStatement[] deploy(String module) throws Exception {
    CompilerArguments arguments = new CompilerArguments(configuration);
    arguments.getPath().add(runtime.getRuntimePath());
    return runtime.getDeploymentService()
        .deploy(EPCompilerProvider.getCompiler().compile(module, arguments))
        .getStatements();
  }

  /** Opens every slice and window that holds the first event. */
  private void begin(long time) {
    events.advanceTime(time);
    for (Cadence cadence : cadences.values()) {
      long toEdge = cadence.slide() - time % cadence.slide();
      open(cadence.slices(), toEdge);
      for (long toEnd = toEdge; toEnd <= cadence.size(); toEnd += cadence.slide()) {
        open(cadence.windows(), toEnd + 1);
      }
    }
    nextEdge = edgeAfter(time);
  }

  private void crossEdge(boolean reopen) {
    events.advanceTime(nextEdge);
    events.advanceTime(nextEdge + 1);
    for (Cadence cadence : cadences.values()) {
      if (reopen && nextEdge % cadence.slide() == 0) {
        open(cadence.slices(), cadence.slide() - 1);
        open(cadence.windows(), cadence.size());
      }
    }
    nextEdge = edgeAfter(nextEdge);
  }

  private void open(List<Opening> openings, long millis) {
    runtime.getVariableService().setVariableValue(common, "lifetime", millis);
    for (Opening opening : openings) {
      opening.sender().sendEvent(opening.event());
    }
  }

  private long edgeAfter(long time) {
    return cadences.values()
        .stream()
        .mapToLong(c -> time - time % c.slide() + c.slide())
        .min()
        .orElseThrow();
  }
}
