import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files that generate.py wrote: one stream, its queries as Weir's SQL, and its events. */
record Workload(String stream, List<Column> columns, List<String> statements, Path events) {
  enum Type { TIMESTAMPTZ, BIGINT, INTEGER, DOUBLE, TEXT }

  record Column(String name, Type type) {}

  record Query(String name, String select) {}

  private static final Pattern STREAM = Pattern.compile("CREATE STREAM (\\w+) \\((.*?)\\) WITH.*");
  private static final Pattern QUERY = Pattern.compile("CREATE QUERY (\\w+) AS (.*);");

  static Workload read(Path schema, Path queries, Path events) throws IOException {
    Matcher stream = match(STREAM, Files.readString(schema).strip());
    List<Column> columns =
        Arrays.stream(stream.group(2).split(", "))
            .map(column -> column.split(" "))
            .map(words -> new Column(words[0], Type.valueOf(words[1].toUpperCase())))
            .toList();
    return new Workload(stream.group(1), columns, Files.readAllLines(queries), events);
  }

  static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException("the driver cannot translate: " + text);
    }
    return matcher;
  }

  Iterable<Query> queries() {
    return ()
               -> statements.stream()
                      .map(statement -> match(QUERY, statement))
                      .map(parts -> new Query(parts.group(1), parts.group(2)))
                      .iterator();
  }

  /** Whether the queries are over windows of the stream's first column. All are, or none. */
  boolean windowed() {
    return statements.get(0).contains("window_end");
  }

  Workload firstQueries(int count) {
    return new Workload(stream, columns, statements.stream().limit(count).toList(), events);
  }
}
