/**
 * What differs between the releases of Hive, and in Spark. Only this part of the adapter reflects.
 */
package scoredata.hive.compat;
