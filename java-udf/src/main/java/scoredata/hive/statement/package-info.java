/** What a statement's text says of a call, in either host's syntax. */
package scoredata.hive.statement;
