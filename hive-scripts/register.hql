-- Registers the functions for this connection.
--   beeline -u URL --hivevar scoredata_jar=/path/to/scoredata.jar -i register.hql
ADD JAR ${scoredata_jar};

CREATE TEMPORARY FUNCTION scoredata AS 'scoredata.hive.ScoreDataUDF';
CREATE TEMPORARY FUNCTION scoredata_predict AS 'scoredata.hive.PredictUDF';
CREATE TEMPORARY FUNCTION scoredata_try AS 'scoredata.hive.TryUDF';
CREATE TEMPORARY FUNCTION scoredata_outputs AS 'scoredata.hive.OutputsUDF';
CREATE TEMPORARY FUNCTION scoredata_explain AS 'scoredata.hive.ExplainUDF';
CREATE TEMPORARY FUNCTION scoredata_prepared AS 'scoredata.hive.PreparedUDF';
CREATE TEMPORARY FUNCTION scoredata_leaves AS 'scoredata.hive.LeavesUDF';
CREATE TEMPORARY FUNCTION scoredata_info AS 'scoredata.hive.InfoUDF';
CREATE TEMPORARY FUNCTION scoredata_audit AS 'scoredata.hive.AuditUDAF';
CREATE TEMPORARY FUNCTION scoredata_baseline AS 'scoredata.hive.BaselineUDAF';
CREATE TEMPORARY FUNCTION scoredata_problem AS 'scoredata.hive.ProblemUDF';
CREATE TEMPORARY FUNCTION scoredata_compare AS 'scoredata.hive.CompareUDAF';
CREATE TEMPORARY FUNCTION scoredata_metrics AS 'scoredata.hive.MetricsUDAF';

-- Makes a star bind by name in Hive. If your site has hooks of its own, list them here too,
-- separated by commas: "SET hive.semantic.analyzer.hook" shows them.
SET hive.semantic.analyzer.hook=scoredata.hive.BindByName;
