# A job that should always run. It is Ready while it runs, and an edit replaces the live run.
apiVersion: yarnoperator.dev/v1alpha1
kind: YarnApplication
metadata:
  name: clicks
spec:
  restartPolicy: Always
  spark:
    mainApplicationFile: hdfs:///apps/clicks/main.py
    deps:
      pyFiles: ['hdfs:///apps/clicks/lib.zip']
