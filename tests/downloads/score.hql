CREATE TABLE customers (
  id INT, age DOUBLE, plan STRING, income DOUBLE, city STRING, balance DOUBLE, tier INT, member BOOLEAN
)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
TBLPROPERTIES ('skip.header.line.count' = '1');
LOAD DATA LOCAL INPATH 'customers.tsv' INTO TABLE customers;

ADD FILE model.pkl;
SELECT 'function', scoredata('model.pkl', *), id FROM customers ORDER BY id;

ADD FILE scoredata;
SELECT 'transform', score, id
FROM (
  SELECT TRANSFORM (id, age, plan, income, city, balance, tier, member)
    USING 'scoredata transform model.pkl --keys 1' AS (id INT, score DOUBLE)
  FROM customers
) scored
ORDER BY id;
