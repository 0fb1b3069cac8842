# Generated from src/api by: UPDATE_CRDS=1 cargo test --test hermetic
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: yarnapplications.yarnoperator.dev
spec:
  group: yarnoperator.dev
  names:
    kind: YarnApplication
    plural: yarnapplications
    shortNames:
    - yapp
    singular: yarnapplication
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.applicationId
      name: Application
      type: string
    - jsonPath: .status.queue
      name: Queue
      type: string
    - jsonPath: .status.executorNodeLabel
      name: Executor Label
      type: string
    - jsonPath: .status.progress
      name: Progress
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A job on a Hadoop YARN cluster. Each run of it is exactly one YARN application.
        properties:
          spec:
            description: The job, where it runs, and when it runs again.
            properties:
              activeDeadlineSeconds:
                description: >-
                  Fail, with no retry, this long after the first submission. Retries share the
                  deadline; a rerun, an edit that runs, and a resume each start it anew.
                format: int64
                minimum: 1.0
                type: integer
              adopt:
                description: Follow an application that something else submitted, and submit nothing.
                properties:
                  applicationId:
                    description: YARN's id for it. It may have ended already.
                    maxLength: 64
                    pattern: ^application_[0-9]+_[0-9]+$
                    type: string
                  applicationType:
                    description: Its type, in any case, such as SPARK or "Apache Flink".
                    maxLength: 20
                    pattern: ^[^,]+$
                    type: string
                  namePrefix:
                    description: How its name starts.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  startedAfter:
                    description: >-
                      It started at or after this time, and may have ended. Without this, one that
                      ended before the resource began to look does not count.
                    format: date-time
                    type: string
                  tag:
                    description: One of its tags, in any case.
                    maxLength: 100
                    pattern: ^[ -+\--~]+$
                    type: string
                  user:
                    description: Its owner, which must be one of the tenant's users. By default, any of them.
                    maxLength: 256
                    pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: >-
                    set either applicationId, or some of user, namePrefix, tag, applicationType and
                    startedAfter
                  rule: >-
                    has(self.applicationId) != (has(self.user) || has(self.namePrefix) ||
                    has(self.tag) || has(self.applicationType) || has(self.startedAfter))
              amNodeLabelExpression:
                description: >-
                  The one node label for the ApplicationMaster, and so the driver. "" is the
                  nodes with no label. By default spark.yarn.am.nodeLabelExpression, or the cluster's
                  or the queue's default.
                maxLength: 255
                pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                type: string
              backoffLimit:
                description: >-
                  How many new runs may follow in a row. By default 6 under OnFailure, and no
                  limit under Always, where ten minutes of running reset the count.
                format: int32
                minimum: 0.0
                type: integer
              clusterName:
                description: The YarnCluster to run on. By default, the one named "default".
                maxLength: 253
                pattern: ^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$
                type: string
              custom:
                description: >-
                  Any other ApplicationMaster. The containers that it asks for get the executors'
                  label.
                properties:
                  applicationType:
                    description: The type that YARN shows. By default "YARN".
                    maxLength: 20
                    minLength: 1
                    type: string
                  command:
                    description: >-
                      A bash command that starts the ApplicationMaster, which must register with YARN
                      and report its result. {{NAME}}, <LOG_DIR> and <CPS> mean what they do in YARN,
                      and {{APP_ID}} is the id. CLASSPATH has the working folder, its jars, and Hadoop.
                    maxLength: 16000
                    minLength: 1
                    type: string
                  cores:
                    description: Virtual cores. By default 1.
                    format: int32
                    minimum: 1.0
                    type: integer
                  env:
                    description: Environment variables.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: Letters, digits and underscores, not starting with a digit.
                          maxLength: 256
                          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                          type: string
                        value:
                          description: "Arrives byte for byte: nothing in it is expanded. Empty if unset."
                          maxLength: 100000
                          type: string
                        valueFrom:
                          description: >-
                            Takes the value from this namespace when each run starts. Spark's executors
                            cannot have a Secret's.
                          properties:
                            configMapKeyRef:
                              description: An entry of a ConfigMap.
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
                            secretKeyRef:
                              description: An entry of a Secret.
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
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretKeyRef and configMapKeyRef
                            rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set only one of value and valueFrom
                        rule: "!has(self.value) || !has(self.valueFrom)"
                    maxItems: 512
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  localResources:
                    description: >-
                      Files in HDFS for the ApplicationMaster's folder. The operator looks up their
                      sizes and times.
                    items:
                      properties:
                        name:
                          description: Its name in the folder. By default, the name that it has in HDFS.
                          maxLength: 200
                          minLength: 1
                          type: string
                        type:
                          description: File (the default), or Archive to unpack it into a folder of that name.
                          enum:
                          - File
                          - Archive
                          type: string
                        uri:
                          description: The file, such as hdfs:///apps/master.jar.
                          maxLength: 2048
                          pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                              file that is on every node
                            rule: "!self.startsWith('/') && !self.startsWith('file:')"
                      required:
                      - uri
                      type: object
                    maxItems: 1000
                    type: array
                  memory:
                    description: >-
                      The container's memory, such as 512m, 2g or 4Gi; a bare number is MiB. By
                      default 1g.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be an amount such as 512m, 2g, 1.5g or 4Gi; a bare number is MiB
                      rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+([.][0-9]+)?([kKmMgGtT](i|[bB]|iB)?)?$')"
                required:
                - command
                type: object
              deletionPolicy:
                description: "What deleting this resource does to a live application: Kill (the default) or Orphan (the default for one that was adopted)."
                enum:
                - Kill
                - Orphan
                type: string
              executorNodeLabelExpression:
                description: >-
                  The one node label for the executors; it never moves the ApplicationMaster. ""
                  is the nodes with no label. By default spark.yarn.executor.nodeLabelExpression,
                  or the queue's default.
                maxLength: 255
                pattern: ^([0-9a-zA-Z][0-9a-zA-Z_-]*)?$
                type: string
              filesFrom:
                description: >-
                  Files for the job's working folder, from this namespace's Secrets and
                  ConfigMaps.
                items:
                  properties:
                    configMapKeyRef:
                      description: An entry of a ConfigMap.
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
                    name:
                      description: The file's name in the working folder.
                      maxLength: 200
                      pattern: ^\.?[A-Za-z0-9_][A-Za-z0-9._-]*$
                      type: string
                    secretKeyRef:
                      description: An entry of a Secret.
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
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of secretKeyRef and configMapKeyRef
                    rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              kerberos:
                description: >-
                  The job's own keytab, from this namespace, for Hive, HBase and runs that
                  outlive a token. The principal must be one of the tenant's users, and the job runs as
                  that user.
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
              maxAppAttempts:
                description: >-
                  How many times YARN may start the job within one run, up to the cluster's own
                  maximum. Each attempt runs your code from the start. By default
                  spark.yarn.maxAppAttempts, or 1.
                format: int32
                minimum: 1.0
                type: integer
              pendingDeadlineSeconds:
                description: Fail, with no retry, if a run has waited this long without reaching Running.
                format: int64
                minimum: 1.0
                type: integer
              priority:
                description: >-
                  YARN's priority within the queue; YARN lowers one above the cluster's maximum.
                  By default spark.yarn.priority, or the queue's default.
                format: int32
                minimum: 0.0
                type: integer
              proxyUser:
                description: Run as this one of the tenant's proxyUsers, in place of its user.
                maxLength: 256
                pattern: ^[A-Za-z_][A-Za-z0-9._-]*$
                type: string
              queue:
                description: >-
                  The YARN queue. By default spark.yarn.queue, the tenant's first queue, or
                  "default".
                maxLength: 1024
                pattern: ^[^\s,]+$
                type: string
              rerunToken:
                description: A value not seen before runs the job again. Removing or reverting it does not.
                maxLength: 253
                type: string
              restartPolicy:
                description: "When a new run follows one that ended. Never (the default). OnFailure: after a Failed run. Always: after any end; this is for streaming, and makes the resource Ready while it runs."
                enum:
                - Never
                - OnFailure
                - Always
                type: string
              shell:
                description: A script, run in containers on the executors' label.
                properties:
                  arguments:
                    description: "The script's arguments. They arrive byte for byte: nothing in them is expanded."
                    items:
                      maxLength: 100000
                      type: string
                    maxItems: 4096
                    type: array
                  cores:
                    description: Virtual cores. By default 1.
                    format: int32
                    minimum: 1.0
                    type: integer
                  env:
                    description: Environment variables.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: Letters, digits and underscores, not starting with a digit.
                          maxLength: 256
                          pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                          type: string
                        value:
                          description: "Arrives byte for byte: nothing in it is expanded. Empty if unset."
                          maxLength: 100000
                          type: string
                        valueFrom:
                          description: >-
                            Takes the value from this namespace when each run starts. Spark's executors
                            cannot have a Secret's.
                          properties:
                            configMapKeyRef:
                              description: An entry of a ConfigMap.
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
                            secretKeyRef:
                              description: An entry of a Secret.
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
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretKeyRef and configMapKeyRef
                            rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: set only one of value and valueFrom
                        rule: "!has(self.value) || !has(self.valueFrom)"
                    maxItems: 512
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  files:
                    description: "Files for each worker's folder. Add #name to a file to give it another name there."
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
                  instances:
                    description: >-
                      How many workers run the script. By default 1. The run fails if any of them
                      does.
                    format: int32
                    maximum: 10000.0
                    minimum: 1.0
                    type: integer
                  memory:
                    description: >-
                      The container's memory, such as 512m, 2g or 4Gi; a bare number is MiB. By
                      default 1g.
                    maxLength: 32
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be an amount such as 512m, 2g, 1.5g or 4Gi; a bare number is MiB
                      rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+([.][0-9]+)?([kKmMgGtT](i|[bB]|iB)?)?$')"
                  script:
                    description: "The script. bash runs it, unless it starts with #!. It finds its number, from 1, in YARN_SHELL_ID, and in YARN_OPERATOR_TAG the tag for applications that are to end with it."
                    maxLength: 500000
                    minLength: 1
                    type: string
                required:
                - script
                type: object
              spark:
                description: >-
                  A Spark job, run in cluster mode. Set exactly one of spark, shell, custom and
                  adopt.
                properties:
                  arguments:
                    description: "The program's arguments. They arrive byte for byte: nothing in them is expanded."
                    items:
                      maxLength: 100000
                      type: string
                    maxItems: 4096
                    type: array
                  deps:
                    description: "Files for the driver and the executors. Add #name to a file to give it another name there."
                    properties:
                      archives:
                        description: .zip, .jar, .tar, .tar.gz and .tgz files to unpack in the working folder.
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
                      files:
                        description: Files for the working folder.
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
                      jars:
                        description: Jars for the class path.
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
                      pyFiles:
                        description: .py, .zip and .egg files for the Python path.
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
                    type: object
                  driver:
                    description: The driver, which runs in the ApplicationMaster's container.
                    properties:
                      cores:
                        description: Virtual cores. By default, Spark's setting, or 1.
                        format: int32
                        minimum: 1.0
                        type: integer
                      env:
                        description: Environment variables.
                        items:
                          description: An environment variable.
                          properties:
                            name:
                              description: Letters, digits and underscores, not starting with a digit.
                              maxLength: 256
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            value:
                              description: "Arrives byte for byte: nothing in it is expanded. Empty if unset."
                              maxLength: 100000
                              type: string
                            valueFrom:
                              description: >-
                                Takes the value from this namespace when each run starts. Spark's executors
                                cannot have a Secret's.
                              properties:
                                configMapKeyRef:
                                  description: An entry of a ConfigMap.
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
                                secretKeyRef:
                                  description: An entry of a Secret.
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
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef and configMapKeyRef
                                rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set only one of value and valueFrom
                            rule: "!has(self.value) || !has(self.valueFrom)"
                        maxItems: 512
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      memory:
                        description: >-
                          Heap size, such as 512m, 2g or 4Gi. Every unit is a power of 1024, and a bare
                          number is MiB. By default, Spark's setting, or 1g.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be an amount such as 512m, 2g, 1.5g or 4Gi; a bare number is MiB
                          rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+([.][0-9]+)?([kKmMgGtT](i|[bB]|iB)?)?$')"
                      memoryOverhead:
                        description: >-
                          Memory beyond the heap. By default, Spark's setting, or a tenth of the heap and
                          at least 384m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be an amount such as 512m, 2g, 1.5g or 4Gi; a bare number is MiB
                          rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+([.][0-9]+)?([kKmMgGtT](i|[bB]|iB)?)?$')"
                    type: object
                  executor:
                    description: The executors.
                    properties:
                      cores:
                        description: Virtual cores. By default, Spark's setting, or 1.
                        format: int32
                        minimum: 1.0
                        type: integer
                      env:
                        description: Environment variables.
                        items:
                          description: An environment variable.
                          properties:
                            name:
                              description: Letters, digits and underscores, not starting with a digit.
                              maxLength: 256
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            value:
                              description: "Arrives byte for byte: nothing in it is expanded. Empty if unset."
                              maxLength: 100000
                              type: string
                            valueFrom:
                              description: >-
                                Takes the value from this namespace when each run starts. Spark's executors
                                cannot have a Secret's.
                              properties:
                                configMapKeyRef:
                                  description: An entry of a ConfigMap.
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
                                secretKeyRef:
                                  description: An entry of a Secret.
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
                              type: object
                              x-kubernetes-validations:
                              - message: set exactly one of secretKeyRef and configMapKeyRef
                                rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: set only one of value and valueFrom
                            rule: "!has(self.value) || !has(self.valueFrom)"
                        maxItems: 512
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      instances:
                        description: How many executors to start. By default, Spark's setting, or 2.
                        format: int32
                        minimum: 0.0
                        type: integer
                      memory:
                        description: >-
                          Heap size, such as 512m, 2g or 4Gi. Every unit is a power of 1024, and a bare
                          number is MiB. By default, Spark's setting, or 1g.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be an amount such as 512m, 2g, 1.5g or 4Gi; a bare number is MiB
                          rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+([.][0-9]+)?([kKmMgGtT](i|[bB]|iB)?)?$')"
                      memoryOverhead:
                        description: >-
                          Memory beyond the heap. By default, Spark's setting, or a tenth of the heap and
                          at least 384m.
                        maxLength: 32
                        x-kubernetes-int-or-string: true
                        x-kubernetes-validations:
                        - message: must be an amount such as 512m, 2g, 1.5g or 4Gi; a bare number is MiB
                          rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+([.][0-9]+)?([kKmMgGtT](i|[bB]|iB)?)?$')"
                    type: object
                  mainApplicationFile:
                    description: The jar, .py file or .R file to run, such as hdfs:///apps/etl.jar.
                    maxLength: 2048
                    pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                        file that is on every node
                      rule: "!self.startsWith('/') && !self.startsWith('file:')"
                  mainClass:
                    description: >-
                      The class whose main method runs. By default, the Main-Class in the jar's
                      manifest.
                    maxLength: 1024
                    pattern: ^[^\s/]+$
                    type: string
                  script:
                    description: A PySpark program, inline, in place of mainApplicationFile.
                    maxLength: 500000
                    minLength: 1
                    type: string
                  sparkConf:
                    additionalProperties:
                      multipleOf: 1.0
                      x-kubernetes-preserve-unknown-fields: true
                    description: >-
                      Spark settings, over those of the runtime and of spark-defaults.conf. A field
                      of this resource wins over the same setting here. Quote fractions, versions and
                      octal numbers.
                    maxProperties: 2000
                    type: object
                  sparkConfFrom:
                    description: >-
                      Spark settings from this namespace's Secrets and ConfigMaps, over those in
                      sparkConf.
                    items:
                      properties:
                        name:
                          description: The setting, such as spark.db.password.
                          maxLength: 1024
                          pattern: ^spark\.\S+$
                          type: string
                        valueFrom:
                          description: Where its value is. It is read when each run starts.
                          properties:
                            configMapKeyRef:
                              description: An entry of a ConfigMap.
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
                            secretKeyRef:
                              description: An entry of a Secret.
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
                          type: object
                          x-kubernetes-validations:
                          - message: set exactly one of secretKeyRef and configMapKeyRef
                            rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                      required:
                      - name
                      - valueFrom
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  sparkVersion:
                    description: "Picks the first of the cluster's sparkRuntimes with this version: \"4\", \"4.1\" or \"4.1.2\". By default, the cluster's first runtime."
                    maxLength: 64
                    pattern: ^[0-9][0-9A-Za-z._-]*$
                    type: string
                  sql:
                    description: A SQL script, in place of mainApplicationFile, run as spark-sql -f would run it.
                    properties:
                      file:
                        description: A file with the statements, such as hdfs:///apps/report.sql.
                        maxLength: 2048
                        pattern: ^[A-Za-z][A-Za-z0-9+.-]*:/
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be hdfs:///path, a URL such as s3a://bucket/path, or local:/path for a
                            file that is on every node
                          rule: "!self.startsWith('/') && !self.startsWith('file:')"
                      script:
                        description: The statements, with semicolons between them. The first that fails ends the run.
                        maxLength: 500000
                        minLength: 1
                        type: string
                      variables:
                        additionalProperties:
                          type: string
                        description: Values for ${name} and ${hivevar:name} in the statements. Quote numbers.
                        maxProperties: 1000
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: set exactly one of script and file
                      rule: has(self.script) != has(self.file)
                type: object
                x-kubernetes-validations:
                - message: set exactly one of mainApplicationFile, script and sql
                  rule: "[has(self.mainApplicationFile), has(self.script), has(self.sql)].filter(set, set).size() == 1"
                - fieldPath: .mainClass
                  message: applies only to a jar
                  rule: "!has(self.mainClass) || (has(self.mainApplicationFile) && !self.mainApplicationFile.matches('[.](py|R|r)$'))"
                - fieldPath: .arguments
                  message: do not apply to sql; use sql.variables
                  rule: "!has(self.sql) || !has(self.arguments)"
              suspend:
                description: >-
                  Start no run. A live run is killed, and starts over on resume without spending
                  a retry.
                type: boolean
              tags:
                description: >-
                  YARN application tags, which YARN turns to lower case. The operator adds three
                  of its own.
                items:
                  maxLength: 100
                  pattern: ^[ -+\--~]+$
                  type: string
                maxItems: 7
                type: array
              ttlSecondsAfterFinished:
                description: >-
                  Delete this resource this long after it finished. One that Argo CD, Flux or
                  Helm tracks is kept, because they would create it again and the job would run again.
                format: int32
                minimum: 0.0
                type: integer
              updatePolicy:
                description: "What an edit to the job does. NextRun (the default): it applies to the next run, and starts one only if the last one Failed. Rerun: run again once the live run has ended. Replace (the default under restartPolicy Always): kill the live run and run again."
                enum:
                - NextRun
                - Rerun
                - Replace
                type: string
            type: object
            x-kubernetes-validations:
            - message: set exactly one of spark, shell, custom and adopt
              rule: "[has(self.spark), has(self.shell), has(self.custom), has(self.adopt)].filter(set, set).size() == 1"
            - fieldPath: .backoffLimit
              message: needs restartPolicy OnFailure or Always
              rule: "!has(self.backoffLimit) || self.backoffLimit == 0 || (has(self.restartPolicy) && self.restartPolicy != 'Never')"
            - fieldPath: .maxAppAttempts
              message: >-
                would run a script again beside the applications that it started; use
                restartPolicy OnFailure
              rule: "!has(self.shell) || !has(self.maxAppAttempts) || self.maxAppAttempts == 1"
            - fieldPath: .adopt
              message: >-
                submits nothing, so it takes no queue, labels, filesFrom, kerberos, proxyUser,
                priority, tags, maxAppAttempts, restartPolicy, updatePolicy or suspend
              rule: "!has(self.adopt) || !(has(self.queue) || has(self.executorNodeLabelExpression) || has(self.amNodeLabelExpression) || has(self.filesFrom) || has(self.kerberos) || has(self.proxyUser) || has(self.priority) || has(self.tags) || has(self.maxAppAttempts) || has(self.updatePolicy) || (has(self.restartPolicy) && self.restartPolicy != 'Never') || (has(self.suspend) && self.suspend))"
          status:
            default: {}
            description: The current or latest run, as YARN reports it.
            properties:
              amHost:
                description: The host of the ApplicationMaster, and so of the driver.
                type: string
              amNodeLabel:
                description: The ApplicationMaster's node label, after defaults.
                type: string
              applicationId:
                description: YARN's id for this run.
                type: string
              attempt:
                description: The number of YARN's latest attempt that got a container.
                format: int32
                type: integer
              completionTime:
                description: When this run ended.
                format: date-time
                type: string
              conditions:
                description: >-
                  Ready always says what is happening and why. Reconciling and Stalled are there
                  when true. Finished is true in any final phase. UpToDate is false while an edit
                  has not been run. Retained is there when ttlSecondsAfterFinished is not applied.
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
              diagnostics:
                description: >-
                  YARN's diagnostics, shortened, and without times and changing figures while the
                  run is live.
                type: string
              executorNodeLabel:
                description: The executors' node label, after defaults.
                type: string
              finalStatus:
                description: YARN's final status.
                type: string
              history:
                description: The last ten runs that ended, oldest first.
                items:
                  description: A run that has ended.
                  properties:
                    applicationId:
                      description: YARN's id, if the run got that far.
                      type: string
                    completionTime:
                      description: When it ended.
                      format: date-time
                      type: string
                    message:
                      description: Why, in one line.
                      type: string
                    number:
                      description: Runs count from 1.
                      format: int32
                      type: integer
                    phase:
                      description: How it ended.
                      enum:
                      - Succeeded
                      - Failed
                      - Killed
                      - Lost
                      type: string
                    startTime:
                      description: When YARN received it.
                      format: date-time
                      type: string
                  required:
                  - message
                  - number
                  - phase
                  type: object
                type: array
              logTail:
                description: The end of a failed run's driver log.
                type: string
              memorySeconds:
                description: Memory used, in MiB-seconds. Written once, at the end.
                format: int64
                type: integer
              observedGeneration:
                default: -1
                description: >-
                  The generation of the spec that this status describes; -1 until the operator
                  has seen it.
                format: int64
                type: integer
              phase:
                default: Pending
                description: >-
                  Pending, Submitting, Accepted, Running, Retrying, Suspended or Stopping; or,
                  finally, Succeeded, Failed, Killed or Lost.
                enum:
                - Pending
                - Submitting
                - Accepted
                - Running
                - Retrying
                - Suspended
                - Stopping
                - Succeeded
                - Failed
                - Killed
                - Lost
                type: string
              progress:
                description: YARN's progress, in whole percent. Spark reports 10 until it ends.
                format: int32
                type: integer
              queue:
                description: The queue, after defaults.
                type: string
              run:
                description: >-
                  What the operator must remember about the run. Keep it in backups, and never
                  edit it.
                properties:
                  activeSince:
                    description: The first submission that activeDeadlineSeconds counts from.
                    format: date-time
                    type: string
                  dueTime:
                    description: When this run began to wait. Unset while it is suspended.
                    format: date-time
                    type: string
                  edit:
                    description: An edit that came after this run was submitted.
                    properties:
                      hash:
                        description: A hash of the new value.
                        type: string
                      policy:
                        description: What it does.
                        enum:
                        - NextRun
                        - Rerun
                        - Replace
                        type: string
                    required:
                    - hash
                    - policy
                    type: object
                  end:
                    description: The first final result. Nothing that YARN says later changes it.
                    properties:
                      awaitsLogs:
                        description: Whether the driver's log is still to be read.
                        type: boolean
                      interrupted:
                        description: Whether the operator stopped the run only in order to start it over.
                        type: boolean
                      message:
                        description: Why, in one line.
                        type: string
                      outcome:
                        description: How the run ended.
                        enum:
                        - Succeeded
                        - Failed
                        - Killed
                        - Lost
                        type: string
                      reason:
                        description: Why, in a word.
                        type: string
                      retryTime:
                        description: When the next run starts, if restartPolicy called for one at the end.
                        format: date-time
                        type: string
                      time:
                        description: When the operator saw it.
                        format: date-time
                        type: string
                    required:
                    - message
                    - outcome
                    - reason
                    - time
                    type: object
                  jobHash:
                    description: A hash of the fields that define the job, as this run has them.
                    type: string
                  litter:
                    description: Folders that no run will use again, and that are still to be deleted.
                    items:
                      description: A folder in HDFS.
                      properties:
                        cluster:
                          description: The YarnCluster that has it.
                          type: string
                        path:
                          description: Its absolute path.
                          type: string
                        user:
                          description: Its owner.
                          type: string
                      required:
                      - cluster
                      - path
                      - user
                      type: object
                    type: array
                  number:
                    description: Runs count from 1.
                    format: int32
                    type: integer
                  refusal:
                    description: YARN's latest refusal to take this run.
                    properties:
                      count:
                        description: How many refusals in a row.
                        format: int32
                        type: integer
                      message:
                        description: YARN's words.
                        type: string
                      retryTime:
                        description: When to try again.
                        format: date-time
                        type: string
                    required:
                    - count
                    - message
                    - retryTime
                    type: object
                  rerun:
                    description: A rerunToken that came after this run was submitted.
                    properties:
                      hash:
                        description: A hash of the new value.
                        type: string
                      policy:
                        description: What it does.
                        enum:
                        - NextRun
                        - Rerun
                        - Replace
                        type: string
                    required:
                    - hash
                    - policy
                    type: object
                  retries:
                    description: How many retries in a row led to this run.
                    format: int32
                    type: integer
                  searched:
                    description: Whether YARN has been searched for a live application of this resource.
                    type: boolean
                  seenTokens:
                    description: Hashes of the latest values of rerunToken.
                    items:
                      type: string
                    type: array
                  staging:
                    description: This run's private folder. It is named here before anything is put in it.
                    properties:
                      cluster:
                        description: The YarnCluster that has it.
                        type: string
                      path:
                        description: Its absolute path.
                        type: string
                      user:
                        description: Its owner.
                        type: string
                    required:
                    - cluster
                    - path
                    - user
                    type: object
                  submission:
                    description: The application id, and all that is known of its posts.
                    properties:
                      accepted:
                        description: Whether YARN was seen to have stored it. After that it is never posted again.
                        type: boolean
                      adopted:
                        description: Whether something else submitted it.
                        type: boolean
                      aloneSince:
                        description: Since when the driver has been its only container.
                        format: date-time
                        type: string
                      applicationId:
                        description: Saved before it is posted.
                        type: string
                      archive:
                        description: The name of the shared archive of site files that it uses.
                        type: string
                      cluster:
                        description: The YarnCluster that the run stays on, whatever the spec says later.
                        type: string
                      endedSince:
                        description: Since when it has ended, while applications that it started may be live.
                        format: date-time
                        type: string
                      epoch:
                        description: The ResourceManager's epoch at the latest post. No older one is believed.
                        format: int64
                        type: integer
                      installation:
                        description: The installationId in its tags.
                        type: string
                      missingSince:
                        description: Since when the ResourceManager has not known it.
                        format: date-time
                        type: string
                      postTime:
                        description: When the latest post was counted.
                        format: date-time
                        type: string
                      posts:
                        description: How many posts may have been sent. Each is counted before it is sent.
                        format: int32
                        type: integer
                      runningSince:
                        description: When it was first seen running.
                        format: date-time
                        type: string
                      servers:
                        description: >-
                          Hashes of the ResourceManagers' addresses. A 404 from other ones is not about
                          this run.
                        items:
                          type: string
                        type: array
                      spawns:
                        description: Whether it is a script, which may start applications of its own.
                        type: boolean
                      stop:
                        description: Why it is being stopped. Saved before the first kill.
                        enum:
                        - Deleted
                        - KillRequested
                        - Suspended
                        - Replaced
                        - PendingDeadline
                        - ActiveDeadline
                        - WrongUser
                        - Withdrawn
                        type: string
                      tag:
                        description: The tag that ties it to this namespace and name.
                        type: string
                      user:
                        description: The Hadoop user that it runs as.
                        type: string
                      witness:
                        description: An application that had ended before this id was taken. YARN forgets it first.
                        type: string
                    required:
                    - applicationId
                    - cluster
                    - epoch
                    - installation
                    - posts
                    - tag
                    - user
                    type: object
                required:
                - jobHash
                - number
                type: object
                x-kubernetes-map-type: atomic
              startTime:
                description: When YARN received this run.
                format: date-time
                type: string
              state:
                description: YARN's state. FINISHED alone does not mean success.
                type: string
              trackingUrl:
                description: The job's own web page.
                type: string
              vcoreSeconds:
                description: Virtual cores used, in core-seconds. Written once, at the end.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: YarnApplication
        type: object
    served: true
    storage: true
    subresources:
      status: {}
