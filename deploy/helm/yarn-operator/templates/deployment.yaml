apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "yarn-operator.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "yarn-operator.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{- include "yarn-operator.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "yarn-operator.labels" . | nindent 8 }}
      annotations:
        checksum/krb5: {{ sha256sum .Values.krb5Conf }}
    spec:
      serviceAccountName: {{ include "yarn-operator.name" . }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      hostAliases: {{ toJson .Values.hostAliases }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --namespace={{ .Release.Namespace }}
            - --admin-address=0.0.0.0:8080
            {{- with .Values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
          env:
            - {name: RUST_LOG, value: {{ .Values.logLevel | quote }}}
            {{- if .Values.krb5Conf }}
            - {name: KRB5_CONFIG, value: /etc/yarn-operator/krb5.conf}
            {{- end }}
          ports:
            - {name: admin, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: keytabs, mountPath: /tmp}
            {{- if .Values.krb5Conf }}
            - {name: krb5, mountPath: /etc/yarn-operator, readOnly: true}
            {{- end }}
      volumes:
        # The Kerberos library reads keys only from a file.
        - {name: keytabs, emptyDir: {medium: Memory, sizeLimit: 8Mi}}
        {{- if .Values.krb5Conf }}
        - {name: krb5, configMap: {name: {{ include "yarn-operator.name" . }}-krb5}}
        {{- end }}
