# A jar in HDFS, with two more runs if it fails. The resource is deleted a day after it finishes.
apiVersion: yarnoperator.dev/v1alpha1
kind: YarnApplication
metadata:
  name: nightly
spec:
  queue: etl
  restartPolicy: OnFailure
  backoffLimit: 2
  activeDeadlineSeconds: 14400
  ttlSecondsAfterFinished: 86400
  spark:
    mainApplicationFile: hdfs:///apps/etl.jar
    mainClass: com.example.Etl
    arguments: ['--filter', '{"country":{"in":["fr","de"]}}']
    driver:
      memory: 2g
      env: [{name: MODE, value: full}]
    executor: {instances: 4, memory: 4Gi, cores: 2}
    deps:
      jars: ['hdfs:///apps/lib/postgresql.jar']
      files: ['hdfs:///apps/etl/prod.conf#etl.conf']
    sparkConf:
      spark.sql.shuffle.partitions: 200
