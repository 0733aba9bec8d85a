/**
 * Spark's own functions, which {@link scoredata.spark.Extensions} adds to a session. The packages
 * below are no public interface.
 */
package scoredata.spark;
