package scoredata;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.Callable;

/** Waits for what follows a garbage collection. */
final class Await {
  private Await() {}

  static void collected(Callable<Boolean> done) throws Exception {
    for (int attempt = 0; attempt < 200 && !done.call(); attempt++) {
      System.gc();
      Thread.sleep(25);
    }
    assertTrue(done.call(), "not freed after 200 collections");
  }
}
