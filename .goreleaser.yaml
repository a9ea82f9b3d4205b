version: 2
project_name: lc_adapter

builds:
  - main: ./containers/lc_adapter
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README*
      - LICENSE*
      - docs/*
      - examples/*
      - containers/systemd/*

checksum:
  name_template: checksums.txt
