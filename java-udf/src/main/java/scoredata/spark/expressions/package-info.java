/** The calls as expressions, each of which can be evaluated a row at a time. */
package scoredata.spark.expressions;
