{{- if .Values.krb5Conf }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "yarn-operator.name" . }}-krb5
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "yarn-operator.labels" . | nindent 4 }}
data:
  krb5.conf: {{ .Values.krb5Conf | quote }}
{{- end }}
