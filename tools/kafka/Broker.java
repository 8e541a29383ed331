import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/**
 * Runs one Apache Kafka node, as broker and KRaft controller, on loopback until it is signalled.
 *
 * <p>Usage: {@code Broker FOLDER PORT}. Port 0 means any free port. Topics are kept between runs,
 * in a subfolder named after the port.
 */
public final class Broker {
  private static final String HOST = "127.0.0.1";

  private static final String SETTINGS = """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
      advertised.listeners=PLAINTEXT://%1$s
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@%2$s
      log.dirs=%3$s
      num.partitions=4
      auto.create.topics.enable=true
      group.initial.rebalance.delay.ms=0
      offsets.topic.num.partitions=4
      offsets.topic.replication.factor=1
      transaction.state.log.num.partitions=4
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      share.coordinator.state.topic.replication.factor=1
      share.coordinator.state.topic.min.isr=1
      """;

  public static void main(String[] args) throws IOException {
    int port;
    int controllerPort;
    try (ServerSocket broker = reserve(Integer.parseInt(args[1]));
        ServerSocket controller = reserve(0)) {
      port = broker.getLocalPort();
      controllerPort = controller.getLocalPort();
    } catch (IOException e) {
      System.err.printf("Cannot listen on %s:%s: %s%n", HOST, args[1], e.getMessage());
      System.exit(1);
      return;
    }

    String address = HOST + ":" + port;
    Path folder = Files.createDirectories(Path.of(args[0], String.valueOf(port)));
    Path logs = folder.resolve("logs");
    Path settings = folder.resolve("server.properties");
    Files.writeString(settings, SETTINGS.formatted(address, HOST + ":" + controllerPort, logs));
    if (!Files.exists(logs.resolve("meta.properties"))) {
      format(settings);
    }

    KafkaRaftServer server = new KafkaRaftServer(load(settings), Time.SYSTEM);
    Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
    server.startup();
    System.out.printf("Kafka is ready on %s (data in %s; Ctrl-C stops it)%n", address, folder);
    server.awaitShutdown();
  }

  private static ServerSocket reserve(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getByName(HOST));
  }

  private static void format(Path settings) {
    String[] command = {
        "format",
        "--config=" + settings,
        "--cluster-id=" + Uuid.randomUuid(),
    };
    int status = StorageTool.execute(command, new PrintStream(OutputStream.nullOutputStream()));
    if (status != 0) {
      System.exit(status);
    }
  }

  private static KafkaConfig load(Path settings) throws IOException {
    Properties properties = new Properties();
    try (var reader = Files.newBufferedReader(settings)) {
      properties.load(reader);
    }
    return KafkaConfig.fromProps(properties, false);
  }
}
