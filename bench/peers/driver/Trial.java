import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;

/**
 * Times one peer on one workload, and prints figures named as in Weir's --stats.
 *
 * <p>Arguments: {@code SCHEMA QUERIES EVENTS REGISTER_SECONDS RUN_SECONDS}. A rehearsal with a few
 * queries warms the JVM. In the trial proper, the first events warm the code that the peer
 * generated, and are not timed. The exit status is 4 if registering outlasts its budget.
 */
final class Trial {
  interface Peer {
    /** Registers the queries, calls feed once, and returns after the last call of emit. */
    void run(Workload workload, Trial trial) throws Exception;
  }

  private static final int OVER_BUDGET = 4;
  private static final int REHEARSAL_QUERIES = 3;
  private static final int EVENTS_BETWEEN_CHECKS = 64;

  private final Workload workload;
  private final double runSeconds;
  private final Timer registerDeadline = new Timer(true);
  private final JsonGenerator output;
  private final double startCpu = cpuSeconds();
  private double registerCpu;
  private double runCpu;
  private long warmUpEvents;
  private long events;
  private long results;

  private Trial(Workload workload, double runSeconds) throws IOException {
    this.workload = workload;
    this.runSeconds = runSeconds;
    output = new JsonFactory().createGenerator(OutputStream.nullOutputStream());
  }

  static void measure(Peer peer, String[] args) throws Exception {
    Workload workload = Workload.read(Path.of(args[0]), Path.of(args[1]), Path.of(args[2]));
    double runSeconds = Double.parseDouble(args[4]);

    Workload few = workload.firstQueries(REHEARSAL_QUERIES);
    peer.run(few, new Trial(few, runSeconds / 4));
    System.gc();

    Trial trial = new Trial(workload, runSeconds);
    trial.giveUpRegisteringAfter(Double.parseDouble(args[3]));
    peer.run(workload, trial);
    trial.report();
    System.exit(0);
  }

  /** Ends registration, and sends events until the file or the time runs out. */
  void feed(Consumer<Object[]> peer) throws IOException {
    registerDeadline.cancel();
    registerCpu = cpuSeconds() - startCpu;
    System.gc();
    try (EventReader reader = new EventReader(workload)) {
      warmUpEvents = send(reader, peer, Files.size(workload.events()) / 2);
      double warmCpu = cpuSeconds();
      events = send(reader, peer, Long.MAX_VALUE);
      runCpu = cpuSeconds() - warmCpu;
    }
  }

  /** Counts one result, and writes it as JSON to nowhere. */
  synchronized void emit(String query, Object[] row) {
    results++;
    try {
      output.writeStartArray();
      output.writeString(query);
      for (Object value : row) {
        output.writeObject(value);
      }
      output.writeEndArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private long send(EventReader reader, Consumer<Object[]> peer, long untilByte)
      throws IOException {
    long deadline = System.nanoTime() + (long) (runSeconds * 1e9);
    long sent = 0;
    for (Object[] event; (event = reader.next()) != null;) {
      peer.accept(event);
      if (++sent % EVENTS_BETWEEN_CHECKS == 0
          && (System.nanoTime() > deadline || reader.bytesRead() > untilByte)) {
        break;
      }
    }
    return sent;
  }

  private void giveUpRegisteringAfter(double seconds) {
    TimerTask giveUp = new TimerTask() {
      @Override
      public void run() {
        Runtime.getRuntime().halt(OVER_BUDGET);
      }
    };
    registerDeadline.schedule(giveUp, (long) (seconds * 1000));
  }

  private synchronized void report() throws IOException {
    System.out.printf(Locale.ROOT,
        "{\"queries\":%d,\"events\":%d,\"warm_up_events\":%d,\"results\":%d,"
            + "\"register_cpu_seconds\":%f,\"run_cpu_seconds\":%f,\"peak_rss_bytes\":%d}%n",
        workload.statements().size(), events, warmUpEvents, results, registerCpu, runCpu,
        peakRssBytes());
  }

  private static double cpuSeconds() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime()
        / 1e9;
  }

  private static long peakRssBytes() throws IOException {
    String status = Files.readString(Path.of("/proc/self/status"));
    return 1024 * Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+) kB.*", "$1"));
  }
}
