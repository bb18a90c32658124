version: "2"
run:
  build-tags: [real, tuning]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gochecknoinits, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions: [golang.org/x/sys/windows.CloseHandle]
    depguard:
      rules:
        hooks:
          files: ["!$test", "**/hooks/*.go"]
          deny:
            - { pkg: encoding/json, desc: a host's JSON stays in its adapter }
            - { pkg: github.com/tidwall, desc: a host's JSON stays in its adapter }
            - { pkg: github.com/spillway-hook/spillway/internal/host/, desc: adapters call the hooks and not the other way }
            - { pkg: github.com/spillway-hook/spillway/install, desc: the hooks decide without the installer }
            - { pkg: github.com/spillway-hook/spillway/internal/cloud, desc: the hooks never use the cloud }
        adapters:
          files: ["!$test", "**/internal/host/**"]
          deny:
            - { pkg: github.com/spillway-hook/spillway/install, desc: registration is apart from decoding }
            - { pkg: github.com/spillway-hook/spillway/internal/cloud, desc: the hooks never use the cloud }
        excerpts:
          files: ["!$test", "**/internal/excerpt/**", "!**/judge/**"]
          deny:
            - { pkg: os, desc: excerpts are made from text and know nothing of files }
            - { pkg: net, desc: excerpts reach a model only through a Picker }
            - { pkg: github.com/spillway-hook/spillway/internal/local, desc: excerpts reach a model only through a Picker }
            - { pkg: github.com/spillway-hook/spillway/internal/host/, desc: a host's limits come as a Profile }
        mcp-go:
          files: ["!$test", "!**/{tools,toolstest,spillway-mcp}/*.go"]
          deny:
            - { pkg: github.com/mark3labs/mcp-go, desc: its start-up costs more than a whole hook call }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
