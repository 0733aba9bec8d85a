/**
 * What differs between the releases of Spark and of Scala. Only this part of the adapter reflects.
 */
package scoredata.spark.compat;
