/** Hive's objects on their way to a scorer and back, a row at a time. */
package scoredata.hive.rows;
