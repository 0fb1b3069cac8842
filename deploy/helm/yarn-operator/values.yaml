image:
  # No image is published. Build deploy/Dockerfile, push it, and name it here.
  repository: yarn-operator
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One works and the other stands by.
replicaCount: 2

# Handle YarnApplications only in these namespaces, with rights in no other. By default, in all.
watchNamespaces: []

# The text of krb5.conf, for Kerberized clusters: --set-file krb5Conf=/etc/krb5.conf
krb5Conf: ""

# For Hadoop hosts that the pod's DNS does not know.
hostAliases: []

# A tracing filter, such as info or yarn_operator=debug.
logLevel: info

# Set to false if the CRDs are installed another way.
installCRDs: true

resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}

nodeSelector: {}
tolerations: []
