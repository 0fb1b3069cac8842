# Generated from src/api by: UPDATE_CRDS=1 cargo test --test hermetic
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scheduledyarnapplications.yarnoperator.dev
spec:
  group: yarnoperator.dev
  names:
    kind: ScheduledYarnApplication
    plural: scheduledyarnapplications
    shortNames:
    - syapp
    singular: scheduledyarnapplication
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.timeZone
      name: Time Zone
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: State
      type: string
    - jsonPath: .status.lastScheduleTime
      name: Last Schedule
      type: date
    - jsonPath: .status.lastSuccessfulTime
      name: Last Success
      type: date
    - jsonPath: .status.nextScheduleTime
      name: Next
      type: string
    - jsonPath: .status.skippedTicks
      name: Skipped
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
        description: >-
          Creates a YarnApplication for each tick of a cron schedule, and never runs a
          tick twice.
        properties:
          spec:
            description: When to run, and what. The fields mean what a CronJob's do.
            properties:
              concurrencyPolicy:
                description: "What a tick does while an earlier run is active. Allow (the default): start beside it. Forbid: wait for it, until the next tick or the starting deadline. Replace: delete it, and start once it is gone."
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              failedJobsHistoryLimit:
                description: How many Failed, Killed and Lost YarnApplications to keep. By default 1.
                format: int32
                minimum: 0.0
                type: integer
              parameters:
                description: >-
                  The scheduled time, shifted and formatted, replaces $(name) in every value of
                  the template. Any other $(...) stays as it is.
                items:
                  properties:
                    format:
                      description: >-
                        A strftime format, such as "%Y-%m-%d". By default RFC 3339, in the schedule's
                        zone.
                      maxLength: 128
                      minLength: 1
                      type: string
                    name:
                      description: Letters, digits and underscores, not starting with a digit.
                      maxLength: 64
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    offset:
                      description: >-
                        Added to the scheduled time, such as -1d, -2h30m, -1w, -1mo or -P1D. Days and
                        longer follow the calendar, so -1d is yesterday even when the clocks have changed.
                      maxLength: 64
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              schedule:
                description: >-
                  Minute, hour, day of month, month and day of week, such as "30 2 * * mon-fri";
                  or @hourly, @daily, @weekly, @monthly, @yearly, or "@every 90m".
                maxLength: 1024
                minLength: 1
                type: string
              startingDeadlineSeconds:
                description: >-
                  Skip a tick that has not started this long after its time. By default it may
                  start until the next tick.
                format: int64
                minimum: 0.0
                type: integer
              successfulJobsHistoryLimit:
                description: How many Succeeded YarnApplications to keep. By default 3.
                format: int32
                minimum: 0.0
                type: integer
              suspend:
                description: >-
                  Start no run; those that are active go on. On resume the latest missed tick
                  starts, unless it is past the starting deadline.
                type: boolean
              template:
                description: The YarnApplication to create. An edit applies from the next run.
                properties:
                  metadata:
                    description: >-
                      Labels and annotations. Those by which Argo CD, Flux and Helm track a resource
                      are left out.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations for each YarnApplication.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for each YarnApplication.
                        type: object
                    type: object
                  spec:
                    description: The job, as a YarnApplication has it.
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
                required:
                - spec
                type: object
              timeZone:
                description: >-
                  The zone of the schedule and of the parameters, such as Europe/Berlin. By
                  default UTC.
                maxLength: 64
                minLength: 1
                type: string
            required:
            - schedule
            - template
            type: object
            x-kubernetes-validations:
            - fieldPath: .concurrencyPolicy
              message: >-
                Replace ends a run by deleting it, so the template cannot have deletionPolicy
                Orphan
              rule: "!has(self.concurrencyPolicy) || self.concurrencyPolicy != 'Replace' || !has(self.template.spec.deletionPolicy) || self.template.spec.deletionPolicy != 'Orphan'"
          status:
            default: {}
            description: What has run, what has not, and what is next.
            properties:
              active:
                description: The YarnApplications that have not finished, those triggered by hand included.
                items:
                  properties:
                    name:
                      description: The YarnApplication's name.
                      type: string
                    uid:
                      description: Its uid.
                      type: string
                  required:
                  - name
                  - uid
                  type: object
                type: array
              conditions:
                description: >-
                  Ready is true while the schedule and the template are valid, also when
                  suspended, and says what a tick waits for. Stalled is there when they are not.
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
              lastScheduleTime:
                description: The latest tick that started a run.
                format: date-time
                type: string
              lastSuccessfulTime:
                description: When a run last ended as Succeeded.
                format: date-time
                type: string
              nextScheduleTime:
                description: The next tick. Unset while the schedule is suspended or cannot be read.
                format: date-time
                type: string
              observedGeneration:
                default: -1
                description: >-
                  The generation of the spec that this status describes; -1 until the operator
                  has seen it.
                format: int64
                type: integer
              settled:
                description: What the operator must remember so that no tick runs twice. Never edit it.
                properties:
                  schedule:
                    description: spec.schedule as last seen, by which an edit is noticed.
                    type: string
                  timeZone:
                    description: spec.timeZone as last seen.
                    type: string
                  until:
                    description: No tick at or before this time will start. It never moves back.
                    format: date-time
                    type: string
                required:
                - schedule
                - until
                type: object
              skipped:
                description: The last ten stretches of such ticks, oldest first.
                items:
                  description: Ticks in a row that started no run, for one reason.
                  properties:
                    count:
                      description: How many they are.
                      format: int64
                      type: integer
                    firstTime:
                      description: The first of them.
                      format: date-time
                      type: string
                    lastTime:
                      description: The last of them.
                      format: date-time
                      type: string
                    message:
                      description: Why, in a sentence.
                      type: string
                    reason:
                      description: Why, in a word.
                      type: string
                  required:
                  - count
                  - firstTime
                  - lastTime
                  - message
                  - reason
                  type: object
                type: array
              skippedTicks:
                description: How many ticks have started no run.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: ScheduledYarnApplication
        type: object
        x-kubernetes-validations:
        - message: the name becomes a label, so it may have at most 63 characters
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
