/** Binds a call to its model, and checks it against its statement. */
package scoredata.hive.planning;
