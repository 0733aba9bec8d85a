-- Creates the functions in the current database, for every connection. The JAR must be where all
-- nodes can read it, and stay there.
--   beeline -u URL --hivevar scoredata_jar=hdfs:///apps/scoredata/scoredata.jar -f register-permanent.hql
--
-- A star binds by name only in a connection that has also run these two:
--   ADD JAR hdfs:///apps/scoredata/scoredata.jar
--   SET hive.semantic.analyzer.hook=scoredata.hive.BindByName
CREATE FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_predict AS 'scoredata.hive.PredictUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_try AS 'scoredata.hive.TryUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_outputs AS 'scoredata.hive.OutputsUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_explain AS 'scoredata.hive.ExplainUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_prepared AS 'scoredata.hive.PreparedUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_leaves AS 'scoredata.hive.LeavesUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_info AS 'scoredata.hive.InfoUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_audit AS 'scoredata.hive.AuditUDAF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_baseline AS 'scoredata.hive.BaselineUDAF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_problem AS 'scoredata.hive.ProblemUDF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_compare AS 'scoredata.hive.CompareUDAF'
  USING JAR '${scoredata_jar}';
CREATE FUNCTION scoredata_metrics AS 'scoredata.hive.MetricsUDAF'
  USING JAR '${scoredata_jar}';
