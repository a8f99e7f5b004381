GOLANGCI_LINT_VERSION := v2.15.0
# Kept outside the tree, since they take minutes to get.
export TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/copal-tools
# The tests' S3 server.
VERSITYGW_VERSION := v1.8.0
VERSITYGW := $(TOOLS)/versitygw-$(VERSITYGW_VERSION)/versitygw
export PATH := $(PATH):$(dir $(VERSITYGW))
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := $(TOOLS)/apidiff-$(APIDIFF_VERSION)/apidiff
RELEASE := 0836187

# A URL reaches the shell as a variable, so that its $, & and quotes stay as typed.
override URL := $(value URL)
export URL

.PHONY: build run test test-tools bench faults soak fuzz lint lint-go lint-js api cross dist

build:
	CGO_ENABLED=0 go build -o bin/copal ./cmd/copal

# Captures URL=..., or the demo site. Status 3 means "finished, with gaps", which the report explains.
run: build
	@scripts/install.sh chrome redis npm
	@bin/copal setup || echo "Going on without that."
	@if [ -n "$$URL" ]; then bin/copal capture -o out "$$URL"; \
	else go build -o bin/demo ./tools/demo && bin/demo bin/copal capture -o out; fi || [ $$? = 3 ]
	@printf '\nOpen %s in a browser.\nReplay %s in ReplayWeb.page.\n' "$$PWD/out/report.html" "$$PWD"/out/*.wacz

test: test-tools
	go test ./...

test-tools: build node_modules/.package-lock.json $(VERSITYGW)
	@scripts/install.sh both-chromes redis ffmpeg wget haxe screen ftp
	bin/copal setup

bench: build
	@scripts/install.sh both-chromes redis wget
	go run ./tools/bench $(ARGS)

soak: build
	@scripts/install.sh chrome redis
	go run ./tools/bench -soak

RUNS := 100
faults: test-tools
	go test ./cmd/copal -run TestFaults -v -timeout 0 -faults $(RUNS)

FUZZTIME := 30s
fuzz:
	@for dir in $$(git grep -l '^func Fuzz' -- '*.go' | xargs -n1 dirname | sort -u); do \
		for name in $$(go test ./$$dir -list '^Fuzz' | grep '^Fuzz'); do \
			go test ./$$dir -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit; \
		done; \
	done

lint: lint-go lint-js

lint-go: $(GOLANGCI_LINT)
	go vet ./...
	$(GOLANGCI_LINT) run
	go run ./tools/plaincheck ./...

lint-js: node_modules/.package-lock.json
	node_modules/.bin/eslint --max-warnings 0 .
	node_modules/.bin/tsc

api: $(APIDIFF)
	scripts/apidiff.sh $(APIDIFF) $(RELEASE)

cross:
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...

dist:
	scripts/dist.sh

node_modules/.package-lock.json: package-lock.json
	@scripts/install.sh npm
	npm ci --ignore-scripts --no-audit --no-fund

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(VERSITYGW):
	CGO_ENABLED=0 GOBIN=$(@D) go install github.com/versity/versitygw/cmd/versitygw@$(VERSITYGW_VERSION)

$(APIDIFF):
	GOBIN=$(@D) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)
