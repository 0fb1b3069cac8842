apiVersion: v2
name: yarn-operator
description: Runs Spark jobs on Hadoop YARN from Kubernetes resources
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [hadoop, yarn, spark]
