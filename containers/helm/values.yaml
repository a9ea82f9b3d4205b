# Required: where you pushed the image that containers/Dockerfile builds, as REPOSITORY:TAG.
image: ""
imagePullSecrets: []

# One StatefulSet for each name. Each takes the keys of defaults, and wins over them.
adapters: {}

defaults:
  # servicenow, or cloud for a config that LimaCharlie manages.
  type: servicenow
  # What goes beneath servicenow: or cloud: in a config file. It is stored in a Secret.
  config:
    # 4 MiB, to fit the memory below; a larger record becomes a gap event. Raise the two together,
    # as docs/performance.md says.
    max_record_bytes: 4194304
  # A Secret of your own. Each of its keys can be used as file:///secrets/KEY.
  existingSecret: ""
  # As in a container: LC_API_KEY for hive:// references, for one.
  env: []
  # Kubernetes lets neither change after the install.
  storage: 1Gi
  storageClassName: ""
  resources:
    requests: {cpu: 50m, memory: 128Mi}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
