/** Lifts calls out of their expressions, into an operator that takes whole batches. */
package scoredata.spark.execution;
