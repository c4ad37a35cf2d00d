{{- define "depot.claim" }}{ accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }{{ end }}

{{- define "depot.pods" }}
  selector: { matchLabels: { app: {{ .Release.Name }} } }
  template:
    metadata: { labels: { app: {{ .Release.Name }} } }
    spec: { containers: [{ name: main, image: {{ .Values.image | quote }} }] }
{{- end }}
