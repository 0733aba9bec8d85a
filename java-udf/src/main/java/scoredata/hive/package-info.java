/**
 * The SQL functions and the hook, for Hive 2.3 and later and for Spark with Hive support. The
 * classes that users name are here, and the packages below are no public interface.
 */
package scoredata.hive;
