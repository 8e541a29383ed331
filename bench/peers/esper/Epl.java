import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A query in Esper's language, and the values of its substitution parameters p1, p2 and so on. */
record Epl(String text, List<Object> parameters) {
  private static final Pattern FILTER = Pattern.compile("SELECT (.*) FROM (\\w+) WHERE (.*)");
  private static final Pattern ILIKE = Pattern.compile("(\\w+) ILIKE ('[^']*')");
  private static final Pattern TOKEN =
      Pattern.compile("'(?<text>[^']*)'|(?<number>-?\\d[\\d.]*)|(?<word>[a-z_]+)");

  /** Keeps the constants in the text, and uses Java's string methods, which beat Esper's LIKE. */
  static Epl literal(String select) {
    String text =
        ILIKE.matcher(inStreamFilter(select))
            .replaceAll(
                term -> term.group(1) + ".toLowerCase() LIKE " + term.group(2).toLowerCase())
            .replaceAll(" LIKE '%([^%_']+)%'", ".contains('$1')")
            .replaceAll(" LIKE '([^%_']+)%'", ".startsWith('$1')")
            .replaceAll(" LIKE '%([^%_']+)'", ".endsWith('$1')")
            .replaceAll(
                "(\\w+) ~ '(\\w+)( [^'|]*)'", "($1.contains('$2') AND $1 REGEXP '.*$2$3.*')")
            .replaceAll("length\\((\\w+)\\)", "$1.length()");
    return new Epl(text, List.of());
  }

  /** Lifts the constants. A number gets the type of the column before it, as indexes require. */
  static Epl parameterised(String select, Workload workload) {
    StringBuilder text = new StringBuilder();
    List<Object> parameters = new ArrayList<>();
    Workload.Type type = null;
    Matcher token = TOKEN.matcher(inStreamFilter(select));
    while (token.find()) {
      String word = token.group("word");
      for (Workload.Column column : workload.columns()) {
        if (column.name().equals(word)) {
          type = column.type();
        }
      }
      if (word == null) {
        String number = token.group("number");
        Object value = number == null ? token.group("text") : parse(number, type);
        parameters.add(value);
        token.appendReplacement(text, "?:p" + parameters.size() + ":" + value.getClass().getName());
      }
    }
    return new Epl(token.appendTail(text).toString(), parameters);
  }

  static Class<?> javaType(Workload.Type type) {
    return switch (type) {
      case TIMESTAMPTZ, BIGINT -> Long.class;
      case INTEGER -> Integer.class;
      case DOUBLE -> Double.class;
      case TEXT -> String.class;
    };
  }

  private static String inStreamFilter(String select) {
    return Workload.match(FILTER, select).replaceFirst("SELECT $1 FROM $2($3)");
  }

  private static Object parse(String number, Workload.Type type) {
    return switch (type) {
      case BIGINT -> Long.valueOf(number);
      case INTEGER -> Integer.valueOf(number);
      case DOUBLE -> Double.valueOf(number);
      default -> throw new IllegalArgumentException("cannot compare " + type + " with " + number);
    };
  }
}
