import com.espertech.esper.common.client.EPCompiled;
import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.common.client.configuration.compiler.ConfigurationCompilerExecution.FilterIndexPlanning;
import com.espertech.esper.common.internal.context.util.ByteArrayProvidingClassLoader;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompileException;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.DeploymentOptions;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Runs a workload on Esper: filters have one compiled module for each shape, deployed once for
 * each query.
 */
public final class Driver {
  /**
   * Whether Esper's filter indexes can hold every constant. If so, a shape's deployments share its
   * classes, which is much faster, and is wrong otherwise because parameters are static fields. If
   * not, each query is compiled from its text and run whole, which beats indexing part of it.
   */
  private static final boolean INDEXED = Boolean.getBoolean("esper.indexed");

  private record Shape(EPCompiled module, ClassLoader classes) {}

  public record Subscriber(String query, Trial trial) {
    public void update(Object[] row) {
      trial.emit(query, row);
    }
  }

  public static void main(String[] args) throws Exception {
    Trial.measure(Driver::run, args);
  }

  private static void run(Workload workload, Trial trial) throws Exception {
    Configuration configuration = configure(workload);
    EPRuntime runtime = EPRuntimeProvider.getRuntime(UUID.randomUUID().toString(), configuration);
    if (workload.windowed()) {
      new Monitors(workload, configuration, runtime).run(trial);
    } else {
      runFilters(workload, configuration, runtime, trial);
    }
  }

  private static void runFilters(Workload workload, Configuration configuration, EPRuntime runtime,
      Trial trial) throws Exception {
    Map<String, Shape> shapes = new HashMap<>();
    for (Workload.Query query : workload.queries()) {
      Epl epl = INDEXED ? Epl.parameterised(query.select(), workload) : Epl.literal(query.select());
      if (!shapes.containsKey(epl.text())) {
        shapes.put(epl.text(), compile(epl.text(), configuration));
      }
      Shape shape = shapes.get(epl.text());
      runtime.getDeploymentService()
          .deploy(shape.module(), options(query, epl, shape))
          .getStatements()[0]
          .setSubscriber(new Subscriber(query.name(), trial));
    }
    EventSender sender = runtime.getEventService().getEventSender(workload.stream());
    trial.feed(sender::sendEvent);
  }

  private static Configuration configure(Workload workload) {
    var columns = workload.columns();
    Configuration configuration = new Configuration();
    configuration.getCommon().addEventType(workload.stream(),
        columns.stream().map(Workload.Column::name).toArray(String[] ::new),
        columns.stream().map(column -> Epl.javaType(column.type())).toArray());
    configuration.getCompiler().getByteCode().setAllowSubscriber(true);
    configuration.getCompiler().getByteCode().setThreadPoolCompilerNumThreads(0);
    configuration.getRuntime().getThreading().setInternalTimerEnabled(false);
    configuration.getRuntime().getThreading().setListenerDispatchPreserveOrder(false);
    configuration.getRuntime().getExecution().setDisableLocking(true);
    if (!INDEXED) {
      configuration.getCompiler().getExecution().setFilterIndexPlanning(FilterIndexPlanning.NONE);
    }
    return configuration;
  }

  private static Shape compile(String text, Configuration configuration) throws EPCompileException {
    EPCompiled module =
        EPCompilerProvider.getCompiler().compile(text, new CompilerArguments(configuration));
    return new Shape(module,
        new ByteArrayProvidingClassLoader(module.getClasses(), Driver.class.getClassLoader()));
  }

  private static DeploymentOptions options(Workload.Query query, Epl epl, Shape shape) {
    DeploymentOptions options = new DeploymentOptions().setDeploymentId(query.name());
    options.setStatementSubstitutionParameter(statement -> {
      for (int i = 0; i < epl.parameters().size(); i++) {
        statement.setObject("p" + (i + 1), epl.parameters().get(i));
      }
    });
    if (INDEXED) {
      options.setDeploymentClassLoaderOption(context -> shape.classes());
    }
    return options;
  }
}
