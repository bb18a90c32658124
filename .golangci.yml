version: "2"
run:
  build-tags: [real]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, gochecknoinits, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
