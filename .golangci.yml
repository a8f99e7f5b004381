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
