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
      # One rule for each row of docs/architecture.md: nothing in that row or below may import it.
      rules:
        tools:
          files: ["!$test", "**/{tools,report,doctor,hooks,install,draft,governor,runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/tools
        report-doctor:
          files: ["!$test", "**/{report,doctor,hooks,install,draft,governor,runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/report
            - pkg: github.com/spillway-hook/spillway/internal/doctor
        hooks:
          files: ["!$test", "**/{hooks,install,draft,governor,runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/hooks
        install:
          files: ["!$test", "**/{install,draft,governor,runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/install
        draft:
          files: ["!$test", "**/{draft,governor,runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/local/draft
        governor:
          files: ["!$test", "**/{governor,runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/cloud
        runner-mirror:
          files: ["!$test", "**/{runner,mirror,triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/local/runner
            - pkg: github.com/spillway-hook/spillway/internal/cloud/mirror
        triage-scout:
          files: ["!$test", "**/{triage,scout,gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/excerpt/triage
            - pkg: github.com/spillway-hook/spillway/internal/excerpt/view
        gpu-agy-ide:
          files: ["!$test", "**/{gpu,agy,ide,workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/local/gpu
            - pkg: github.com/spillway-hook/spillway/internal/cloud/agy
            - pkg: github.com/spillway-hook/spillway/internal/tools/ide
        workspace:
          files: ["!$test", "**/{workspace,outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/workspace
        outline-shell-transcript-settings:
          files: ["!$test", "**/{outline,shell,transcript,settings,session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/excerpt/outline
            - pkg: github.com/spillway-hook/spillway/internal/shell
            - pkg: github.com/spillway-hook/spillway/internal/host/claude/transcript
            - pkg: github.com/spillway-hook/spillway/internal/host/claude/settings
        session:
          files: ["!$test", "**/{session,ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/state
        ledger-spool:
          files: ["!$test", "**/{ledger,spool,policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/ledger
            - pkg: github.com/spillway-hook/spillway/internal/state/saved
        policy:
          files: ["!$test", "**/{policy,secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/policy
        secrets:
          files: ["!$test", "**/{secrets,excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/secrets
        excerpt-proc:
          files: ["!$test", "**/{excerpt,proc,disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/excerpt
            - pkg: github.com/spillway-hook/spillway/internal/proc
        disk-host:
          files: ["!$test", "**/{disk,host}/*.go"]
          deny:
            - pkg: github.com/spillway-hook/spillway/internal/disk
            - pkg: github.com/spillway-hook/spillway/internal/host
        mcp-go:
          files: ["!$test", "!**/{tools,toolstest,spillway-mcp}/*.go"]
          deny:
            - { pkg: github.com/mark3labs/mcp-go, desc: its start-up costs more than a whole hook call }
        pure:
          files: ["!$test", "**/{triage,scout}/*.go"]
          deny:
            - { pkg: os, desc: triage and scout take text and know nothing of files }
            - { pkg: net, desc: triage and scout reach a model only through a Picker }
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
