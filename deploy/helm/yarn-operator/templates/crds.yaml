{{- /* Templates, because Helm never upgrades a chart's crds folder. Deleting one would kill every job. */}}
{{- if .Values.installCRDs }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep")) | merge ($.Files.Get $path | fromYaml) | toYaml }}
{{- end }}
{{- end }}
