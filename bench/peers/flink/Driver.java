import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;

/** Runs a workload on Flink SQL, in this process: one statement set over one shared scan. */
public final class Driver {
  private static final Pattern ILIKE = Pattern.compile("(\\w+) ILIKE ('[^']*')");
  private static final Pattern REGEX = Pattern.compile("(\\w+) ~ ('[^']*')");
  private static final Pattern WINDOW =
      Pattern.compile("(tumble|hop)\\((\\w+), (\\w+), ([^)]*)\\)");

  public static void main(String[] args) throws Exception {
    Trial.measure(Driver::run, args);
  }

  private static void run(Workload workload, Trial trial) throws Exception {
    TrialConnector.trial = trial;
    TableEnvironment tables = TableEnvironment.create(
        EnvironmentSettings.newInstance().withConfiguration(configure()).build());
    tables.executeSql(createTable(workload));
    StatementSet statements = tables.createStatementSet();
    for (Workload.Query query : workload.queries()) {
      statements.addInsert(
          TableDescriptor.forConnector("trial").option(TrialConnector.QUERY, query.name()).build(),
          tables.sqlQuery(respell(query.select())));
    }
    statements.execute().await();
  }

  private static Configuration configure() {
    Configuration configuration = new Configuration();
    configuration.setString("parallelism.default", "1");
    configuration.setString("pipeline.object-reuse", "true");
    configuration.setString("state.backend.type", "hashmap");
    configuration.setString("table.exec.mini-batch.enabled", "true");
    configuration.setString("table.exec.mini-batch.allow-latency", "1 s");
    configuration.setString("table.exec.mini-batch.size", "5000");
    // Every window operator needs a share of these. Managed memory is taken only as it is used.
    configuration.setString("taskmanager.memory.managed.size", "8g");
    configuration.setString("taskmanager.memory.network.min", "256m");
    configuration.setString("taskmanager.memory.network.max", "256m");
    configuration.setString("table.local-time-zone", "UTC");
    for (String server :
        new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) {
      configuration.setString(server, "127.0.0.1");
    }
    configuration.setString("rest.address", "127.0.0.1");
    return configuration;
  }

  private static String createTable(Workload workload) {
    String columns = workload.columns()
                         .stream()
                         .map(column -> "`" + column.name() + "` " + sqlType(column.type()))
                         .collect(Collectors.joining(", "));
    if (workload.windowed()) {
      columns += ", WATERMARK FOR ts AS ts - INTERVAL '1' SECOND";
    }
    return "CREATE TABLE %s (%s) WITH ('connector' = 'trial')".formatted(
        workload.stream(), columns);
  }

  private static String sqlType(Workload.Type type) {
    return switch (type) {
      case TIMESTAMPTZ -> "TIMESTAMP_LTZ(3)";
      case TEXT -> "STRING";
      case BIGINT, INTEGER, DOUBLE -> type.name();
    };
  }

  private static String respell(String select) {
    select = ILIKE.matcher(select).replaceAll(
        term -> "LOWER(" + term.group(1) + ") LIKE " + term.group(2).toLowerCase());
    select = WINDOW.matcher(select)
                 .replaceAll("TABLE($1(TABLE $2, DESCRIPTOR($3), $4))")
                 .replaceAll("'(\\d+) seconds'", "'$1' SECOND(3)")
                 // Flink's average of integers is an integer.
                 .replaceAll("avg\\((\\w+)\\)", "avg(CAST($1 AS DOUBLE))");
    return REGEX.matcher(select).replaceAll("REGEXP($1, $2)").replace("length(", "CHAR_LENGTH(");
  }
}
