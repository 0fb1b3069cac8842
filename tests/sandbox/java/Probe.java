import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Writes what its driver and an executor see, as JSON, to the local file named first, with the
 * number of the attempt after it. With --hold it then waits for a file of that name plus ".go".
 * With --fail it then throws.
 */
public class Probe {
  public static void main(String[] arguments) throws Exception {
    List<String> all = List.of(arguments);
    try (JavaSparkContext context = new JavaSparkContext(new SparkConf())) {
      Map<String, Object> report = new HashMap<>();
      report.put("arguments", all.subList(1, all.size()));
      report.put("user", context.sparkUser());
      report.put("properties", System.getProperties());
      report.put("driver", surroundings());
      report.put("executor", context.parallelize(List.of(1), 1).map(ignored -> surroundings()).first());
      Path partial = Path.of(arguments[0] + ".partial");
      new ObjectMapper().writeValue(partial.toFile(), report);
      String attempt = context.sc().applicationAttemptId().get();
      Files.move(partial, Path.of(arguments[0] + "." + attempt), StandardCopyOption.ATOMIC_MOVE);

      while (all.contains("--hold") && !new File(arguments[0] + ".go").exists()) {
        Thread.sleep(100);
      }
      if (all.contains("--fail")) {
        throw new IllegalStateException("the probe was told to fail");
      }
    }
  }

  private static Map<String, Object> surroundings() {
    boolean seesLibrary = Thread.currentThread().getContextClassLoader().getResource("library-marker") != null;
    return Map.of("env", new HashMap<>(System.getenv()), "files", List.of(new File(".").list()), "seesLibrary", seesLibrary);
  }
}
