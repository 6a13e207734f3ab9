version: "2"
run:
  tests: true
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, misspell, nilerr, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    # Imports between the top-level folders point one way. Tests may import any of them.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          allow:
            - github.com/scoria-sim/scoria/internal
          deny: &upward
            - {pkg: github.com/scoria-sim/scoria, desc: see the layers in docs/architecture.md}
        sim:
          list-mode: lax
          files: ["${base-path}/sim/**", "!$test"]
          allow:
            - github.com/scoria-sim/scoria/internal
            - github.com/scoria-sim/scoria/sim
          deny: *upward
        policies:
          list-mode: lax
          files: ["${base-path}/policies/**", "!$test"]
          allow:
            - github.com/scoria-sim/scoria/internal
            - github.com/scoria-sim/scoria/sim
            - github.com/scoria-sim/scoria/policies
          deny: *upward
        traces:
          list-mode: lax
          files: ["${base-path}/traces/**", "!$test"]
          allow:
            - github.com/scoria-sim/scoria/internal
            - github.com/scoria-sim/scoria/sim
            - github.com/scoria-sim/scoria/traces
          deny: *upward
        results:
          list-mode: lax
          files: ["${base-path}/results/**", "!$test"]
          allow:
            - github.com/scoria-sim/scoria/internal
            - github.com/scoria-sim/scoria/sim
            - github.com/scoria-sim/scoria/results
          deny: *upward
        study:
          list-mode: lax
          files: ["${base-path}/study/**", "!$test"]
          allow:
            - github.com/scoria-sim/scoria/internal
            - github.com/scoria-sim/scoria/sim
            - github.com/scoria-sim/scoria/policies
            - github.com/scoria-sim/scoria/traces
            - github.com/scoria-sim/scoria/results
            - github.com/scoria-sim/scoria/study
          deny: *upward
    errcheck:
      # Output to the terminal has nowhere to report its own failure.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
