{{- if not .Values.adapters }}
{{- fail "adapters: name at least one, as docs/install.md shows" }}
{{- end }}
{{- range $key, $given := .Values.adapters }}
{{- $adapter := mergeOverwrite (deepCopy $.Values.defaults) $given }}
{{- $name := printf "%s-%s" $.Release.Name $key }}
{{- if gt (len $name) 52 }}
{{- fail (printf "%s is longer than the 52 characters that a StatefulSet's name may have" $name) }}
{{- end }}
{{- $config := dict $adapter.type $adapter.config | toYaml }}
{{- $labels := dict "app.kubernetes.io/name" $.Chart.Name "app.kubernetes.io/instance" $.Release.Name "app.kubernetes.io/component" $key | toJson }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-config
  labels: {{ $labels }}
data:
  config.yaml: {{ b64enc $config }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  # A second replica would ship every record again.
  replicas: 1
  # With OrderedReady, an unready pod would hold up the upgrade that fixes it.
  podManagementPolicy: Parallel
  serviceName: {{ $.Release.Name }}-lc-adapter
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
      annotations: {{ merge (dict "checksum/config" (sha256sum $config)) $adapter.podAnnotations | toJson }}
    spec:
      # The adapter waits up to 25 s for acknowledgements, then saves its positions.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      nodeSelector: {{ toJson $adapter.nodeSelector }}
      tolerations: {{ toJson $adapter.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: adapter
          image: {{ required "image: build containers/Dockerfile, push it, and give its REPOSITORY:TAG" $.Values.image | quote }}
          args: [{{ quote $adapter.type }}, /config/config.yaml, state_dir=/var/lib/lc_adapter, healthcheck=8080]
          env: {{ toJson $adapter.env }}
          resources: {{ toJson $adapter.resources }}
          terminationMessagePolicy: FallbackToLogsOnError
          ports:
            - {name: http, containerPort: 8080}
          # The port opens once secrets and a managed config have been fetched.
          startupProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/lc_adapter}
            - {name: config, mountPath: /config, readOnly: true}
            {{- if $adapter.existingSecret }}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          secret: {secretName: {{ $name }}-config}
        {{- with $adapter.existingSecret }}
        - name: secrets
          secret: {secretName: {{ quote . }}}
        {{- end }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $adapter.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote $adapter.storage }}}
{{- end }}
