# A Kerberized cluster with HTTPS. Its ConfigMap and Secrets are in the operator's namespace; see docs/clusters.md.
apiVersion: yarnoperator.dev/v1alpha1
kind: YarnCluster
metadata:
  name: secure
spec:
  configMapName: hadoop-conf
  secretName: hadoop-private
  auth:
    kerberos:
      principal: operator@EXAMPLE.COM
      keytabSecretRef: {name: operator-keytab, key: keytab}
  tls:
    caSecretRef: {name: hadoop-ca, key: ca.crt}
  sparkRuntimes:
    - version: 3.5.5
      configMapName: spark-conf
      jars: ['local:/usr/lib/spark/jars/*']
      pythonLibs: ['local:/usr/lib/spark/python/lib/pyspark.zip', 'local:/usr/lib/spark/python/lib/py4j-src.zip']
      env: [{name: PYSPARK_PYTHON, value: /usr/bin/python3}]
  tenants:
    - namespaceSelector:
        matchLabels: {team: analytics}
      user: etl
      proxyUsers: [reports]
      queues: [etl, adhoc]
      nodeLabels: [gpu]
