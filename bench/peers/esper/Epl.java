import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A query in Esper's language, with its constants lifted into substitution parameters p1, p2... */
record Epl(String text, List<Object> parameters) {
  private static final Pattern FILTER = Pattern.compile("SELECT (.*) FROM (\\w+) WHERE (.*)");
  private static final Pattern ILIKE = Pattern.compile("(\\w+) ILIKE ('[^']*')");
  private static final Pattern REGEX = Pattern.compile("(\\w+) ~ '([^']*)'");
  private static final Pattern LENGTH = Pattern.compile("length\\((\\w+)\\)");

  /** Patterns match first and stay in the text, where Esper compiles them only once. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?:LIKE|REGEXP) '[^']*'|'(?<text>[^']*)'|(?<number>-?\\d[\\d.]*)|(?<word>[a-z_]+)");

  static Epl translate(String select, Workload workload) {
    Matcher parts = Workload.match(FILTER, select);
    List<Object> parameters = new ArrayList<>();
    String filter = lift(respell(parts.group(3)), workload, parameters);
    return new Epl(
        "SELECT " + parts.group(1) + " FROM " + parts.group(2) + "(" + filter + ")", parameters);
  }

  static Class<?> javaType(Workload.Type type) {
    return switch (type) {
      case TIMESTAMPTZ, BIGINT -> Long.class;
      case INTEGER -> Integer.class;
      case DOUBLE -> Double.class;
      case TEXT -> String.class;
    };
  }

  private static String respell(String filter) {
    filter =
        ILIKE
            .matcher(filter)
            .replaceAll(term -> term.group(1) + ".toLowerCase() LIKE " + term.group(2).toLowerCase());
    filter = REGEX.matcher(filter).replaceAll("$1 REGEXP '.*$2.*'");
    return LENGTH.matcher(filter).replaceAll("$1.length()");
  }

  /** A number takes the type of the column before it, as Esper's indexes require. */
  private static String lift(String filter, Workload workload, List<Object> parameters) {
    StringBuilder lifted = new StringBuilder();
    Workload.Type type = null;
    Matcher token = TOKEN.matcher(filter);
    while (token.find()) {
      for (Workload.Column column : workload.columns()) {
        if (column.name().equals(token.group("word"))) {
          type = column.type();
        }
      }
      String number = token.group("number");
      Object value = number == null ? token.group("text") : parse(number, type);
      if (value != null) {
        parameters.add(value);
        token.appendReplacement(lifted, "?:p" + parameters.size() + ":" + value.getClass().getName());
      }
    }
    return token.appendTail(lifted).toString();
  }

  private static Object parse(String number, Workload.Type type) {
    return switch (type) {
      case TIMESTAMPTZ, BIGINT -> Long.valueOf(number);
      case INTEGER, TEXT -> Integer.valueOf(number);
      case DOUBLE -> Double.valueOf(number);
    };
  }
}
