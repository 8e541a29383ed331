import java.io.IOException;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.legacy.table.connector.source.SourceFunctionProvider;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.legacy.SinkFunctionProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Connects Flink's tables to a trial. The source accepts no push-down, so all queries share one
 * scan; Flink's file source would read and decode the file once for each.
 */
@SuppressWarnings("deprecation") // The function interfaces are the cheapest way in and out.
public final class TrialConnector implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final ConfigOption<String> QUERY =
      ConfigOptions.key("query").stringType().noDefaultValue();

  /** Static because Flink serialises its functions, even within one process. */
  static volatile Trial trial;

  @Override
  public String factoryIdentifier() {
    return "trial";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of(QUERY);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new Source(rowType(context));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    RowType type = rowType(context);
    return new Sink(context.getCatalogTable().getOptions().get(QUERY.key()),
        IntStream.range(0, type.getFieldCount())
            .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i), i))
            .toArray(RowData.FieldGetter[] ::new));
  }

  private static RowType rowType(Context context) {
    return (RowType) context.getPhysicalRowDataType().getLogicalType();
  }

  private record Source(RowType type) implements ScanTableSource, SourceFunction<RowData> {
    @Override
    public void run(SourceContext<RowData> output) throws IOException {
      LogicalTypeRoot[] types =
          type.getChildren().stream().map(t -> t.getTypeRoot()).toArray(LogicalTypeRoot[] ::new);
      trial.feed(event -> {
        for (int i = 0; i < types.length; i++) {
          event[i] = switch (types[i]) {
            case VARCHAR -> StringData.fromString((String) event[i]);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> TimestampData.fromEpochMillis((Long) event[i]);
            default -> event[i];
          };
        }
        output.collect(GenericRowData.of(event));
      });
    }

    /** A trial's feed ends by itself within its budget. */
    @Override
    public void cancel() {}

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return SourceFunctionProvider.of(this, false);
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return ChangelogMode.insertOnly();
    }

    @Override
    public DynamicTableSource copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "events";
    }
  }

  private record Sink(String query, RowData.FieldGetter[] fields)
      implements DynamicTableSink, SinkFunction<RowData> {
    @Override
    public void invoke(RowData row, SinkFunction.Context context) {
      Object[] values = new Object[fields.length];
      for (int i = 0; i < values.length; i++) {
        Object value = fields[i].getFieldOrNull(row);
        values[i] = value instanceof Number ? value : String.valueOf(value);
      }
      trial.emit(query, values);
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return SinkFunctionProvider.of(this);
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return requested;
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return query;
    }
  }
}
