version: 2
project_name: lc_adapter

builds:
  - main: ./containers/lc_adapter
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/uspadapters/usp-adapters/internal/version.stamped={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    # A test holds each link in these files to this list.
    files:
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - SECURITY.md
      - docs
      - examples
      - containers/helm
      - containers/systemd

nfpms:
  - package_name: lc-adapter
    # GitHub would rename the ~ of a prerelease, and the checksums would then name no file.
    file_name_template: '{{ replace .ConventionalFileName "~" "." }}'
    formats: [deb, rpm]
    description: Ships ServiceNow's audit and system logs to LimaCharlie.
    homepage: https://github.com/uspadapters/usp-adapters
    maintainer: The lc_adapter maintainers
    section: admin
    dependencies: [ca-certificates]
    bindir: /usr/bin
    contents:
      - src: containers/systemd/lc_adapter.service
        dst: /usr/lib/systemd/system/lc_adapter.service
        file_info: {mode: 0644}
      - dst: /etc/lc_adapter
        type: dir
        file_info: {mode: 0755}
      - src: examples/security.yaml
        dst: /usr/share/lc_adapter/config.yaml
        file_info: {mode: 0644}
    scripts:
      postinstall: containers/packages/postinstall
      preremove: containers/packages/preremove
      postremove: containers/packages/postremove

checksum:
  name_template: checksums.txt

# The release's page points to the changelog, which has the steps for upgrading.
changelog:
  disable: true
release:
  prerelease: auto
  header: Before you upgrade, read [the changelog](https://github.com/uspadapters/usp-adapters/blob/{{ .Tag }}/CHANGELOG.md).
