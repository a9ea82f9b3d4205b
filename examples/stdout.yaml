# Prints the last hour as JSON lines and exits. It needs no LimaCharlie settings.
#   lc_adapter stdout.yaml
servicenow:
  instance: example
  username: lc.collector
  password: env://SERVICENOW_PASSWORD
  output: stdout
  earliest: -1h
  latest: now
