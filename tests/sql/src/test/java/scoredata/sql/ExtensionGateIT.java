package scoredata.sql;

/** The nightly gate with Spark's own functions. */
@WithExtension
class ExtensionGateIT extends GateIT {}
