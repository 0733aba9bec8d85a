"""Prints the scores of customers.parquet, from a session that gets its functions from the wheel."""

import scoredata
from pyspark.sql import SparkSession

local = {"spark.master": "local[1]", "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
spark = SparkSession.builder.config(map=scoredata.spark_config() | local).getOrCreate()
spark.sparkContext.addFile("model.pkl")
spark.read.parquet("customers.parquet").createOrReplaceTempView("customers")

query = "SELECT id, scoredata('model.pkl', *) AS score FROM customers"
assert "ScoreData" in spark.sql(f"EXPLAIN {query}").collect()[0][0], "no batch operator in the plan"
print(*(row.score for row in sorted(spark.sql(query).collect())), sep="\n")
spark.stop()
