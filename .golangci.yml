version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - dupl
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - forcetypeassert
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Diagnostics are sentences, and so are the errors that become them.
      checks: [all, -ST1005]
  exclusions:
    presets:
      - std-error-handling
    rules:
      - linters: [revive]
        text: "^error-strings:"
      - linters: [modernize]
        path: _test\.go
        text: "^stringsbuilder:"

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [terraform-provider-dynamodb]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
