/** Binds a call to its model and its columns, on the driver. */
package scoredata.spark.analysis;
