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
    return REGEX.matcher(select).replaceAll("REGEXP($1, $2)").replace("length(", "CHAR_LENGTH(");
  }
}
