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
  enable: [depguard, errorlint, nolintlint, revive, unconvert, unparam]

  exclusions:
    rules:
      # Only the top-level packages are a promise to others.
      - path: (^|/)(internal|cmd)/
        linters: [revive]
        text: "^exported: exported"
      # Cleaning up after a read, or after a failure. A writer's Close belongs in its function's result.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'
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

    nolintlint:
      require-explanation: true
      require-specific: true

    # Imports run one way:
    #   cmd → console → job → crawl, cluster, qa → queue, capture → behaviors → browser
    #   capture → recorder → wire, replay → archive
    # Each rule shuts one layer's packages to all but those above it.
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
        console:
          files: [$all, "!${config-path}/{cmd,e2e,internal/server}/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/internal/server, desc: imports run one way }
        crawl-and-qa:
          files: [$all, "!${config-path}/{cmd,e2e,internal/server,internal/config,internal/crawl/coordinator,internal/cluster,internal/qa}/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/internal/crawl/coordinator, desc: imports run one way }
            - { pkg: github.com/copal-archive/copal/internal/qa, desc: imports run one way }
        queue-and-capture:
          files: [$all, "!${config-path}/{cmd,e2e,internal/server,internal/config,internal/crawl/coordinator,internal/cluster,internal/qa,queue,capture}/**", "!${config-path}/behaviors/*_test.go"] # which take whole pages
          deny:
            - { pkg: github.com/copal-archive/copal/queue, desc: imports run one way }
            - { pkg: github.com/copal-archive/copal/capture, desc: imports run one way }
        behaviors-and-browser:
          files: [$all, "!${config-path}/{cmd,e2e,internal/server,internal/config,internal/crawl/coordinator,internal/cluster,internal/qa,capture,behaviors,browser,tools/bench}/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/behaviors, desc: imports run one way }
            - { pkg: github.com/copal-archive/copal/browser, desc: imports run one way }
        recorder:
          files: [$all, "!${config-path}/{cmd,e2e,internal/server,internal/config,internal/crawl/coordinator,internal/cluster,internal/qa,capture,internal/net/recorder}/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/internal/net/recorder, desc: imports run one way }
        archive:
          files: ["${config-path}/archive/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/internal/net/httpclient, desc: archive never touches the network }
            - { pkg: github.com/copal-archive/copal/internal/replay/lookup, desc: imports run one way }
        browser:
          files: ["${config-path}/browser/**"]
          deny:
            - { pkg: github.com/copal-archive/copal/behaviors, desc: imports run one way }
            - { pkg: github.com/copal-archive/copal/archive, desc: browser knows nothing of WARC }
