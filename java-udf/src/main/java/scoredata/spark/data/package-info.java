/** Spark's values and vectors on their way to a scorer and back. */
package scoredata.spark.data;
