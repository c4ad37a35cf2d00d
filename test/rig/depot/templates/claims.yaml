{{- if .Values.claim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-{{ .Values.claimName }}
  annotations:
    {{- with .Values.policy }}
    helm.sh/resource-policy: {{ . }}
    {{- end }}
    {{- with .Values.hook }}
    helm.sh/hook: {{ . }}
    # Helm does not mark a hook, and the differential test finds an object's Release by these.
    meta.helm.sh/release-name: {{ $.Release.Name }}
    meta.helm.sh/release-namespace: {{ $.Release.Namespace }}
    {{- end }}
    {{- with .Values.hookPolicy }}
    helm.sh/hook-delete-policy: {{ . }}
    {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 1Gi } }
  storageClassName: {{ .Values.storageClass | quote }}
{{- end }}
{{- $found := lookup "v1" "PersistentVolumeClaim" .Release.Namespace (print .Release.Name "-once") }}
{{- $mode := .Values.unsteady }}
{{- if or (and (eq $mode "unless-found") (not $found)) (and (eq $mode "on-install") .Release.IsInstall) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-once
spec: {{ include "depot.claim" . }}
{{- end }}
