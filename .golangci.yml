version: "2"

run:
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/copal-archive/copal]

linters:
  default: standard
  enable: [depguard, errorlint, lll, nolintlint, revive, unconvert, unparam]

  exclusions:
    rules:
      # Only the top-level packages are a promise to others.
      - path: (^|/)(internal|cmd)/
        linters: [revive]
        text: "^exported: exported"
      # Cleaning up after a read, or after a failure. A writer's Close belongs in its function's result.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'
      # A struct tag cannot be broken across lines.
      - linters: [lll]
        source: '`.*(help|doc):".*`'
      # A clean end is a bare io.EOF, by io.Reader's contract. A wrapped one is a fault.
      - linters: [errorlint]
        source: '[=!]= io\.EOF\b'

  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (net.Conn).Close
        - (net.Listener).Close

    errorlint:
      errorf: false # %v keeps a cause out of the chain on purpose

    lll:
      line-length: 140

    nolintlint:
      require-explanation: true
      require-specific: true

    depguard:
      rules:
        asynq:
          files: [$all, "!${config-path}/queue/**"]
          deny:
            - { pkg: github.com/hibiken/asynq, desc: only queue speaks asynq }
        gowarc:
          files: [$all, "!${config-path}/archive/**"]
          deny:
            - { pkg: github.com/nlnwa/gowarc, desc: only archive reads and writes WARC }
        chromedp:
          files: [$all, "!${config-path}/browser/**", "!${config-path}/e2e/**"] # e2e drives a Chrome that owes nothing to ours
          deny:
            - { pkg: github.com/chromedp, desc: only browser drives Chrome }
        # One rule for each row of the table in docs/architecture.md.
        server:
          list-mode: lax
          files: ["${config-path}/internal/server/**", "!$test"]
          deny: &module [{ pkg: github.com/copal-archive/copal/, desc: see Packages in docs/architecture.md }]
          allow:
            - github.com/copal-archive/copal/internal/server
            - github.com/copal-archive/copal/internal/config
            - github.com/copal-archive/copal/internal/qa
            - github.com/copal-archive/copal/internal/report
            - github.com/copal-archive/copal/internal/crawl
            - github.com/copal-archive/copal/capture
            - github.com/copal-archive/copal/internal/replay
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/storage
            - github.com/copal-archive/copal/internal/sys
        config:
          list-mode: lax
          files: ["${config-path}/internal/config/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/config
            - github.com/copal-archive/copal/internal/crawl
            - github.com/copal-archive/copal/internal/cluster
            - github.com/copal-archive/copal/capture
            - github.com/copal-archive/copal/behaviors
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
        qa:
          list-mode: lax
          files: ["${config-path}/internal/qa/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/qa
            - github.com/copal-archive/copal/internal/report
            - github.com/copal-archive/copal/internal/crawl
            - github.com/copal-archive/copal/capture
            - github.com/copal-archive/copal/internal/replay
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/sys
        report:
          list-mode: lax
          files: ["${config-path}/internal/report/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/report
            - github.com/copal-archive/copal/internal/crawl
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/classify
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/sys
        crawl:
          list-mode: lax
          files: ["${config-path}/internal/crawl/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/crawl
            - github.com/copal-archive/copal/behaviors
            - github.com/copal-archive/copal/internal/cluster
            - github.com/copal-archive/copal/queue
            - github.com/copal-archive/copal/capture
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/classify
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/storage
            - github.com/copal-archive/copal/internal/sys
        cluster:
          list-mode: lax
          files: ["${config-path}/internal/cluster/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/cluster
            - github.com/copal-archive/copal/queue
            - github.com/copal-archive/copal/capture
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/sys
        queue:
          list-mode: lax
          files: ["${config-path}/queue/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/queue
            - github.com/copal-archive/copal/internal/sys
        capture:
          list-mode: lax
          files: ["${config-path}/capture/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/capture
            - github.com/copal-archive/copal/behaviors
            - github.com/copal-archive/copal/browser
            - github.com/copal-archive/copal/internal/crawl/scope
            - github.com/copal-archive/copal/internal/replay
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/classify
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/sys
        behaviors:
          list-mode: lax
          files: ["${config-path}/behaviors/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/behaviors
            - github.com/copal-archive/copal/browser
            - github.com/copal-archive/copal/internal/classify
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
        browser:
          list-mode: lax
          files: ["${config-path}/browser/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/browser
            - github.com/copal-archive/copal/internal/sys
        recorder:
          list-mode: lax
          files: ["${config-path}/internal/net/recorder/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/replay
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/storage
        replay:
          list-mode: lax
          files: ["${config-path}/internal/replay/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/replay
            - github.com/copal-archive/copal/internal/crawl/scope
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/sys
        archive:
          list-mode: lax
          files: ["${config-path}/archive/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/archive
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/storage
            - github.com/copal-archive/copal/internal/sys
        classify:
          list-mode: lax
          files: ["${config-path}/internal/classify/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/classify
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
            - github.com/copal-archive/copal/internal/storage
        format:
          list-mode: lax
          files: ["${config-path}/internal/format/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/format
            - github.com/copal-archive/copal/internal/net
        net:
          list-mode: lax
          files: ["${config-path}/internal/net/**", "!$test", "!${config-path}/internal/net/recorder/**"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/net
        storage:
          list-mode: lax
          files: ["${config-path}/internal/storage/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/storage
            - github.com/copal-archive/copal/internal/sys
        sys:
          list-mode: lax
          files: ["${config-path}/internal/sys/**", "!$test"]
          deny: *module
          allow:
            - github.com/copal-archive/copal/internal/sys
        only-capture-records:
          files: [$all, "!$test", "!${config-path}/capture/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/internal/net/recorder, desc: only capture uses the recorder }
