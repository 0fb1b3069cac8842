# A PySpark job with its executor on the nodes labelled gpu. The driver stays off them.
apiVersion: yarnoperator.dev/v1alpha1
kind: YarnApplication
metadata:
  name: squares
spec:
  queue: etl
  executorNodeLabelExpression: gpu
  spark:
    executor: {instances: 1, memory: 512m}
    script: |
      import time
      from pyspark.sql import SparkSession

      def slow_square(n):
          time.sleep(1)
          return n * n

      spark = SparkSession.builder.getOrCreate()
      print(spark.sparkContext.parallelize(range(15)).map(slow_square).sum())
