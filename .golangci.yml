version: "2"
run:
  build-tags: [soak, real, linuxbed, kubernetes, flink, storm, kafka, lag]
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way; docs/architecture.md has the table.
    misspell:
      ignore-rules: [mosquitto]
    depguard:
      rules:
        lang:
          files: ["${base-path}/lang/**"]
          list-mode: lax
          allow: [github.com/vrebalance/vrb/lang]
          deny:
            - { pkg: github.com/vrebalance/vrb, desc: lang imports nothing of ours }
        state:
          files: ["${base-path}/state/**"]
          list-mode: lax
          allow: [github.com/vrebalance/vrb/lang, github.com/vrebalance/vrb/state]
          deny:
            - { pkg: github.com/vrebalance/vrb, desc: state imports only lang }
        plan:
          files: ["${base-path}/plan/**", "!$test"]
          list-mode: lax
          allow: [github.com/vrebalance/vrb/lang, github.com/vrebalance/vrb/state/record, github.com/vrebalance/vrb/plan]
          deny:
            - { pkg: github.com/vrebalance/vrb, desc: plan imports only lang and state/record }
            - { pkg: github.com/vrebalance/vrb/state/record/trace, desc: plan is pure }
            - { pkg: os, desc: plan is pure }
            - { pkg: net, desc: plan is pure }
        providers:
          files: ["${base-path}/providers/**"]
          list-mode: lax
          allow: [github.com/vrebalance/vrb/lang, github.com/vrebalance/vrb/state/record, github.com/vrebalance/vrb/providers]
          deny:
            - { pkg: github.com/vrebalance/vrb, desc: providers import only lang and state/record }
        engine:
          files: ["${base-path}/engine/**", "!$test"]
          list-mode: lax
          deny:
            - { pkg: github.com/vrebalance/vrb/providers/, desc: the engine is handed its providers }
            - { pkg: github.com/vrebalance/vrb/cmd, desc: commands import the engine }
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/vrebalance/vrb]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
