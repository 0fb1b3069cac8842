# For an administrator. The ConfigMap is in the operator's namespace; see docs/install.md.
apiVersion: yarnoperator.dev/v1alpha1
kind: YarnCluster
metadata:
  name: default
spec:
  configMapName: hadoop-conf
  sparkRuntimes:
    - version: 4.1.2
      archive: hdfs:///apps/spark/4.1.2/jars.zip
      pythonLibs: ['hdfs:///apps/spark/4.1.2/pyspark.zip', 'hdfs:///apps/spark/4.1.2/py4j.zip']
  tenants:
    - namespaces: [analytics]
      user: etl
