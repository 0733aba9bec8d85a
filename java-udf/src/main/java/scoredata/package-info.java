/**
 * Scores saved models in any JVM, with the same bits as the SQL functions.
 *
 * <p>For single rows, load a {@link scoredata.Model} and give it maps:
 *
 * <pre>{@code
 * Model model = Model.load(Paths.get("churn.pkl"), Options.parse("unseen=missing"));
 * double p = model.score(Collections.singletonMap("age", 35));
 * }</pre>
 *
 * <p>For many rows, make a {@link scoredata.Plan} once. Each thread then opens its own {@link
 * scoredata.Scorer}, fills a {@link scoredata.Batch} with columns, and reads the {@link
 * scoredata.Results}.
 *
 * <p>Threads can share everything but a scorer, the objects that it hands out, and an {@link
 * scoredata.Aggregation}. Every failure of a model, an option or a value is a {@link
 * scoredata.ScoreDataException}. The package needs Java 8 and no other library.
 */
package scoredata;
