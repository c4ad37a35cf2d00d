{{- if hasPrefix "refused" .Values.password }}{{ required (print "bad password: " .Values.password) "" }}{{ end }}
{{- $login := lookup "v1" "Secret" .Release.Namespace .Release.Name }}
{{- if and .Release.IsUpgrade (not $login) }}{{ fail "an upgrade needs the current password" }}{{ end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  password: {{ dig "data" "password" (b64enc .Values.password) $login | quote }}
{{- if .Values.space }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Name }}-jobs
{{- end }}
{{- if .Values.crd }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crates.{{ .Release.Name }}.example.com
spec:
  group: {{ .Release.Name }}.example.com
  scope: Namespaced
  names: { plural: crates, kind: Crate }
  versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
{{- end }}
{{- range .Values.extra }}
---
{{ tpl . $ }}
{{- end }}
