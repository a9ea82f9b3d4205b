version: "2"
run:
  build-tags: [live]
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - forcetypeassert
    - gosec
    - misspell
    - nilerr
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gosec:
      excludes:
        - G101 # It takes the names of keys and columns for credentials.
        - G115 # Times, counts and sequence numbers are far from any integer's limits.
        - G304 # Opening the files that the operator names is the program's job,
        - G703 # wherever they are.
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: (_test\.go|/sim/)
        linters: [gosec] # Seeded randomness and made-up credentials are what tests need.
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/uspadapters/usp-adapters]
