# A job with passwords and its own keytab, all from Secrets in its namespace.
apiVersion: yarnoperator.dev/v1alpha1
kind: YarnApplication
metadata:
  name: export
spec:
  clusterName: secure
  kerberos:
    principal: etl@EXAMPLE.COM
    keytabSecretRef: {name: etl-keytab, key: keytab}
  filesFrom:
    - {name: truststore.jks, secretKeyRef: {name: db, key: truststore.jks}}
  spark:
    mainApplicationFile: hdfs:///apps/export.py
    sparkConfFrom:
      - {name: spark.db.password, valueFrom: {secretKeyRef: {name: db, key: password}}}
    driver:
      env:
        - {name: API_KEY, valueFrom: {secretKeyRef: {name: api, key: key}}}
