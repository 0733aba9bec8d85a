/** The same for the whole batches of a vectorized task. */
package scoredata.hive.vector;
