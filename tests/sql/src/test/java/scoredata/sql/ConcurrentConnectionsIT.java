package scoredata.sql;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Several users score inside one HiveServer2 at once, and none disturbs another. */
class ConcurrentConnectionsIT extends SqlTest {
  private static final int USERS = 6;
  private static final int ROUNDS = 4;
  private static final String QUERY = "SELECT f('model.zip', " + Wage.COLUMNS + ") FROM wage";

  private final List<Double> challenger = Wage.CHALLENGER.expected("score");
  private List<Double> champion;

  @BeforeAll
  void createTable() {
    assume(Capability.CONCURRENT_CONNECTIONS);
    Wage.createTable(host, "wage", challenger.size());
    champion = host.doubles("SELECT h2o FROM wage");
  }

  /** Each connection has its own class loader and its own file named {@code model.zip}. */
  @Test
  void eachUserGetsTheirOwnModelAndOnlyTheirOwnFailures() throws Exception {
    Path broken = Repository.path("hive-scripts/demo/expected.tsv");
    Path[] models = {Wage.MOJO, Wage.CHALLENGER.modelFile(), broken};
    AtomicInteger users = new AtomicInteger();
    CyclicBarrier together = new CyclicBarrier(USERS);
    inParallel(
        () -> {
          Path model = models[users.getAndIncrement() % models.length];
          try (Host user = connect()) {
            user.addJar(Repository.jar());
            user.addFile(model, "model.zip");
            user.execute("CREATE TEMPORARY FUNCTION f AS 'scoredata.hive.ScoreDataUDF'");
            together.await(5, MINUTES);
            for (int round = 0; round < ROUNDS; round++) {
              if (model.equals(broken)) {
                Checks.assertMentions(user.failure(QUERY), "scoredata: 'model.zip'");
              } else {
                assertEquals(model.equals(Wage.MOJO) ? champion : challenger, user.doubles(QUERY));
              }
            }
          }
          return null;
        });
  }

  /** The server shares a permanent function's class among connections that come and go. */
  @Test
  void aPermanentFunctionOutlivesTheConnectionsThatLoadedIt() throws Exception {
    host.execute(
        String.format(
            "CREATE FUNCTION shared AS 'scoredata.hive.ScoreDataUDF' USING JAR '%s', FILE '%s'",
            host.uri(Repository.jar()), host.uri(Wage.MOJO)));
    reconnectWithoutJar();
    inParallel(
        () -> {
          for (int round = 0; round < ROUNDS; round++) {
            try (Host user = connect()) {
              assertEquals(
                  champion,
                  user.doubles("SELECT shared('wage.zip', " + Wage.COLUMNS + ") FROM wage"));
            }
          }
          return null;
        });
    host.execute("DROP FUNCTION shared");
  }

  private static void inParallel(Callable<Void> user) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(USERS);
    try {
      for (Future<Void> outcome : threads.invokeAll(Collections.nCopies(USERS, user))) {
        outcome.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
