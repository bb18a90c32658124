version: 2
project_name: spillway

before:
  hooks:
    - >-
      sh -ec 'mkdir -p completions; for program in spillway-hook spillway-mcp; do
      for shell in bash zsh fish; do go run ./cmd/$program completion $shell >completions/$program.$shell; done;
      go run ./cmd/$program completion powershell >completions/$program.ps1; done'

builds:
  - &program
    id: spillway-hook
    main: ./cmd/spillway-hook
    binary: spillway-hook
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *program
    id: spillway-mcp
    main: ./cmd/spillway-mcp
    binary: spillway-mcp

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, CONTRIBUTING.md, spillway.toml.example, docs/*, completions/*]

checksum:
  name_template: checksums.txt

release:
  draft: true
  github:
    owner: spillway-hook
    name: spillway
