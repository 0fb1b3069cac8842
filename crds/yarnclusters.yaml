# Generated from src/api by: UPDATE_CRDS=1 cargo test --test hermetic
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: yarnclusters.yarnoperator.dev
spec:
  group: yarnoperator.dev
  names:
    kind: YarnCluster
    plural: yarnclusters
    singular: yarncluster
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.activeResourceManager
      name: Active
      type: string
    - jsonPath: .status.hadoopVersion
      name: Hadoop
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A Hadoop YARN cluster that YarnApplications can run on.
        properties:
          spec:
            description: How to reach the cluster, what it can run, and who may use it.
            properties:
              auth:
                description: How the operator authenticates.
                properties:
                  basic:
                    description: A user name and a password, for a gateway such as Knox that honours doAs.
                    properties:
                      secretRef:
                        description: A Secret in the operator's namespace, with the keys username and password.
                        properties:
                          name:
                            description: The Secret's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - secretRef
                    type: object
                  kerberos:
                    description: >-
                      SPNEGO, with a keytab in the operator's namespace. The cluster must let this
                      principal impersonate the tenants' users.
                    properties:
                      keytabSecretRef:
                        description: The keytab.
                        properties:
                          key:
                            description: The key in it.
                            maxLength: 253
                            minLength: 1
                            type: string
                          name:
                            description: The Secret's or the ConfigMap's name.
                            maxLength: 253
                            pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      principal:
                        description: With its realm, such as etl@EXAMPLE.COM.
                        maxLength: 512
                        pattern: ^[^\s/@\\]+(/[^\s/@\\]+)?@[^\s/@\\]+$
                        type: string
                    required:
                    - keytabSecretRef
                    - principal
                    type: object
                  simple:
                    description: "Hadoop's simple authentication, the default: each request names its user."
                    properties:
                      user:
                        description: >-
                          The user that lists applications, to whom every run gives view access. It needs
                          no other right. By default "yarn-operator".
                        maxLength: 256
                        pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                        type: string
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set only one of simple, kerberos and basic
                  rule: "[has(self.simple), has(self.kerberos), has(self.basic)].filter(set, set).size() <= 1"
              configMapName:
                description: "A ConfigMap in the operator's namespace with the cluster's own client files: core-site.xml, hdfs-site.xml, yarn-site.xml, spark-defaults.conf, log4j2.properties and so on. Without yarn-site.xml, jobs read the files in their node's HADOOP_CONF_DIR."
                maxLength: 253
                minLength: 1
                type: string
              installationId:
                description: >-
                  Part of the operator's tags on YARN; "default" if unset. Keep it across a
                  restore or a move. Give each Kubernetes cluster that shares a YARN cluster its own.
                maxLength: 40
                pattern: ^[a-z0-9]([a-z0-9-]*[a-z0-9])?$
                type: string
              pollIntervalMillis:
                description: How often to ask the ResourceManager what has changed. By default 500.
                format: int32
                maximum: 600000.0
                minimum: 10.0
                type: integer
              resourceManagers:
                description: "The web address of every ResourceManager, such as http://rm1.example.com:8088, in place of those in yarn-site.xml. Behind Knox: https://knox.example.com/gateway/default/resourcemanager."
                items:
                  maxLength: 2048
                  pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                  type: string
                maxItems: 16
                type: array
              secretName:
                description: "A Secret in the operator's namespace with more such files: those that hold passwords. Every tenant's jobs get them."
                maxLength: 253
                pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                type: string
              sparkRuntimes:
                description: The Spark builds that jobs can use. The first is the default.
                items:
                  description: A Spark build that is already in HDFS or on the nodes.
                  properties:
                    archive:
                      description: A zip in HDFS with the contents of Spark's jars folder at its root.
                      maxLength: 2048
                      pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                          file that is on every node
                        rule: "!self.startsWith('/') && !self.startsWith('file:')"
                    configMapName:
                      description: >-
                        A ConfigMap in the operator's namespace with this runtime's own conf folder.
                        Its files replace the cluster's, except that its spark-defaults.conf adds to the
                        cluster's.
                      maxLength: 253
                      pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                      type: string
                    env:
                      description: >-
                        What spark-env.sh sets, such as JAVA_HOME, PYSPARK_PYTHON or
                        SPARK_DIST_CLASSPATH, for the driver and the executors. $NAME in a value is expanded on the node.
                      items:
                        properties:
                          name:
                            description: Letters, digits and underscores, not starting with a digit.
                            maxLength: 256
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            type: string
                          value:
                            description: Its value.
                            maxLength: 16000
                            type: string
                        required:
                        - name
                        - value
                        type: object
                      maxItems: 128
                      type: array
                    jars:
                      description: >-
                        Spark's jars, in place of archive, such as local:/usr/lib/spark/jars/*. With
                        neither, they are where spark-defaults.conf says.
                      items:
                        description: A file in HDFS, on every node, or at a URL that the job's own container fetches.
                        maxLength: 2048
                        pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                            file that is on every node
                          rule: "!self.startsWith('/') && !self.startsWith('file:')"
                      maxItems: 1000
                      type: array
                    pythonLibs:
                      description: pyspark.zip and the py4j zip from Spark's python/lib. PySpark jobs need them.
                      items:
                        description: A file in HDFS, on every node, or at a URL that the job's own container fetches.
                        maxLength: 2048
                        pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                            file that is on every node
                          rule: "!self.startsWith('/') && !self.startsWith('file:')"
                      maxItems: 16
                      type: array
                    sparkConf:
                      additionalProperties:
                        multipleOf: 1.0
                        x-kubernetes-preserve-unknown-fields: true
                      description: Settings for every job on this runtime, over those in spark-defaults.conf.
                      maxProperties: 2000
                      type: object
                    sparkrArchive:
                      description: sparkr.zip from Spark's R/lib, in HDFS. R jobs need it.
                      maxLength: 2048
                      pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                          file that is on every node
                        rule: "!self.startsWith('/') && !self.startsWith('file:')"
                    version:
                      description: Spark's version, 2.4, 3.x or 4.x, such as 4.1.2.
                      maxLength: 64
                      pattern: ^(2\.4|[34]\.[0-9]+)[0-9A-Za-z._-]*$
                      type: string
                  required:
                  - version
                  type: object
                  x-kubernetes-validations:
                  - message: set only one of archive and jars
                    rule: "!has(self.archive) || !has(self.jars) || size(self.jars) == 0"
                maxItems: 32
                type: array
              stallAfterSeconds:
                description: >-
                  Set Scheduling=False after this long with demand and room, yet no allocation.
                  By default 120.
                format: int32
                minimum: 1.0
                type: integer
              suspend:
                description: Start no runs, and keep following the live ones.
                type: boolean
              tenants:
                description: >-
                  Who may run jobs. The first match wins, and a namespace that matches none is
                  refused.
                items:
                  description: Namespaces whose jobs run as one Hadoop user.
                  properties:
                    kerberos:
                      description: >-
                        The default for their jobs' spec.kerberos. The Secret is in each job's own
                        namespace.
                      properties:
                        keytabSecretRef:
                          description: The keytab.
                          properties:
                            key:
                              description: The key in it.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: The Secret's or the ConfigMap's name.
                              maxLength: 253
                              pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        principal:
                          description: With its realm, such as etl@EXAMPLE.COM.
                          maxLength: 512
                          pattern: ^[^\s/@\\]+(/[^\s/@\\]+)?@[^\s/@\\]+$
                          type: string
                      required:
                      - keytabSecretRef
                      - principal
                      type: object
                    namespaceSelector:
                      description: More namespaces, by their labels. An empty selector matches all.
                      properties:
                        matchExpressions:
                          description: >-
                            matchExpressions is a list of label selector requirements. The requirements are
                            ANDed.
                          items:
                            description: >-
                              A label selector requirement is a selector that contains values, a key, and an
                              operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: >-
                                  operator represents a key's relationship to a set of values. Valid operators
                                  are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: >-
                                  values is an array of string values. If the operator is In or NotIn, the values
                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                  array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: >-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                            "key", the operator is "In", and the values array contains only "value". The
                            requirements are ANDed.
                          type: object
                      type: object
                    namespaces:
                      description: The namespaces, by name.
                      items:
                        maxLength: 63
                        pattern: ^[a-z0-9-]+$
                        type: string
                      maxItems: 1000
                      minItems: 1
                      type: array
                    nodeLabels:
                      description: >-
                        The only node labels that their jobs may name. Any label if unset; none if
                        empty.
                      items:
                        maxLength: 255
                        pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                        type: string
                      maxItems: 256
                      type: array
                    proxyUsers:
                      description: Other users that a job may name in spec.proxyUser or spec.kerberos.
                      items:
                        maxLength: 256
                        pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                        type: string
                      maxItems: 256
                      type: array
                    queues:
                      description: >-
                        The only queues that they may use; the first is their default. Any queue if
                        unset.
                      items:
                        maxLength: 1024
                        pattern: ^[^\s,]+$
                        type: string
                      maxItems: 256
                      minItems: 1
                      type: array
                    user:
                      description: The Hadoop user that their jobs run as.
                      maxLength: 256
                      pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                      type: string
                  required:
                  - user
                  type: object
                  x-kubernetes-validations:
                  - message: set namespaces or namespaceSelector
                    rule: has(self.namespaces) || has(self.namespaceSelector)
                maxItems: 1000
                type: array
              tls:
                description: For HTTPS. Certificates are always verified.
                properties:
                  caSecretRef:
                    description: >-
                      The certificate authorities to trust in place of the system's, as PEM, from the
                      operator's namespace.
                    properties:
                      key:
                        description: The key in it.
                        maxLength: 253
                        minLength: 1
                        type: string
                      name:
                        description: The Secret's or the ConfigMap's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  clientCertSecretRef:
                    description: >-
                      A Secret in the operator's namespace, with a client certificate under tls.crt
                      and tls.key.
                    properties:
                      name:
                        description: The Secret's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                type: object
              webhdfs:
                description: "The web address of every NameNode, such as http://nn1.example.com:9870, in place of those in hdfs-site.xml. HttpFS works too. Behind Knox: https://knox.example.com/gateway/default/webhdfs."
                items:
                  maxLength: 2048
                  pattern: ^https?://[^\s/?#@]+(/[^\s?#]*)?$
                  type: string
                maxItems: 16
                type: array
            type: object
            x-kubernetes-validations:
            - message: set configMapName, or else resourceManagers and webhdfs
              rule: >-
                has(self.configMapName) || (has(self.resourceManagers) &&
                size(self.resourceManagers) > 0)
          status:
            default: {}
            description: What the operator last saw of the cluster.
            properties:
              activeResourceManager:
                description: The web address of the ResourceManager that is active.
                type: string
              conditions:
                description: "Ready: runs can start. Recoverable: false when a failover would forget applications. Scheduling: false when the scheduler has stalled."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                  x-kubernetes-map-type: atomic
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              hadoopVersion:
                description: The Hadoop version that it reports.
                type: string
              nodeLabels:
                description: The cluster's node labels.
                items:
                  properties:
                    liveNodes:
                      description: How many running nodes have it.
                      format: int32
                      type: integer
                    name:
                      description: The label.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              observedGeneration:
                default: -1
                description: >-
                  The generation of the spec that this status describes; -1 until the operator
                  has seen it.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: YarnCluster
        type: object
    served: true
    storage: true
    subresources:
      status: {}
