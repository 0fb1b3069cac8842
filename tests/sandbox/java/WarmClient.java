import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.SparkConf;
import org.apache.spark.deploy.yarn.Client;
import org.apache.spark.deploy.yarn.ClientArguments;

/**
 * Spark's own YARN client, kept warm in one JVM and tuned: the fastest submitter there is without
 * the operator. Arguments: Spark's archive, the job's jar. Each line of input names jobs to submit
 * at once, and is answered with a line when all are submitted.
 */
public class WarmClient {
  public static void main(String[] arguments) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(32);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      List<Callable<Void>> jobs = new ArrayList<>();
      for (String name : line.split(" ")) {
        jobs.add(() -> submit(name, arguments[0], arguments[1]));
      }
      for (Future<Void> job : pool.invokeAll(jobs)) {
        job.get();
      }
      System.out.println("done");
    }
    System.exit(0);
  }

  private static Void submit(String name, String archive, String jar) {
    SparkConf conf = new SparkConf(false)
        .setMaster("yarn")
        .setAppName(name)
        .set("spark.submit.deployMode", "cluster")
        .set("spark.yarn.archive", archive)
        .set("spark.yarn.am.nodeLabelExpression", "nowhere")
        .set("spark.yarn.submit.waitAppCompletion", "false")
        .set("spark.hadoop.yarn.client.application-client-protocol.poll-interval-ms", "5")
        .set("spark.hadoop.dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "10");
    Client client = new Client(new ClientArguments(new String[] {"--jar", jar, "--class", "Probe", "--arg", name}), conf, null);
    client.submitApplication();
    client.stop();
    return null;
  }
}
