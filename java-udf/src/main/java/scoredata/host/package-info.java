/**
 * What the adapters of Hive and Spark share: finding added files, and a scorer for each thread. It
 * is no public interface.
 */
package scoredata.host;
