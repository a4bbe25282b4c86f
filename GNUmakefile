VERSION ?= 0.2.0

NAME     := terraform-provider-dynamodb
MANIFEST := internal/dev/release/terraform-registry-manifest.json
# Prints the path of a tool, which it first installs into .tools if PATH lacks it.
WHICH    := go run ./internal/dev/tools/which

export CHECKPOINT_DISABLE := 1

.PHONY: build demo test test-aws fuzz lint install dist docs bench need-go

build: need-go
	go build .

# Built, not `go run`, so that Ctrl-C waits for the cleaning up.
demo: need-go
	@go build -o .tools/demo ./internal/dev/demo
	@.tools/demo

test: need-go
	@$(WHICH) terraform opentofu terraform-provider-aws nodejs dynalite moto awscli jq >/dev/null
	go test -count=1 -timeout=60m $(TESTFLAGS) ./...

# Go fuzzes one target at a time. Left alone, it would spend most of that time shortening inputs.
FUZZTIME ?= 20s
fuzz: need-go
	@set -e; for package in $$(grep -rl --include='*_test.go' '^func Fuzz' ./internal | sed 's|/[^/]*$$||' | sort -u); do \
		targets=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$targets" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 200x $$package; \
		done; \
	done

# This one runs in a real AWS account, and asks first. For its options: make test-aws AWSFLAGS=-help
test-aws: need-go
	@go build -o .tools/acceptance ./internal/dev/acceptance
	@.tools/acceptance $(AWSFLAGS)

# The cache holds paths, so checkouts must not share one.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint: need-go
	go vet ./...
	lint=$$($(WHICH) golangci-lint) && "$$lint" run ./...

# Lock files pin a version's checksum, so another build under the same version
# would break each configuration that uses it. Each install is a new version.
PLUGINS       ?= $(HOME)/.terraform.d/plugins
NOW           := $(shell date +%s)
LOCAL_VERSION  = $(basename $(VERSION)).$(NOW)
INSTALLED      = $(PLUGINS)/terraform.local/local/dynamodb/$(LOCAL_VERSION)/$(shell go env GOOS)_$(shell go env GOARCH)

install: need-go
	@go build -trimpath -ldflags "-s -w -X main.version=$(LOCAL_VERSION)" -o "$(INSTALLED)/$(NAME)$(shell go env GOEXE)" .
	@echo "Installed terraform.local/local/dynamodb $(LOCAL_VERSION) in $(PLUGINS)."
	@echo "A configuration that has an earlier build keeps it until you run: terraform init -upgrade"

dist: need-go
	goreleaser=$$($(WHICH) goreleaser) && VERSION=$(VERSION) "$$goreleaser" release --snapshot --clean --skip=sign
	cp $(MANIFEST) dist/$(NAME)_$(VERSION)_manifest.json

# The generator clears the folders that it knows, docs/guides among them. The guides
# are written by hand, so it renders elsewhere and only its own pages are replaced.
GENERATED_DOCS := index.md actions data-sources functions list-resources resources

docs: need-go
	terraform=$$($(WHICH) terraform) && generator=$$($(WHICH) tfplugindocs) && \
	mkdir -p .tools && rendered=$$(mktemp -d .tools/docs.XXXXXX) && trap 'rm -rf "$$rendered"' EXIT && \
	PATH="$$(dirname "$$terraform"):$$PATH" "$$generator" generate \
		--provider-name dynamodb --rendered-provider-name DynamoDB \
		--website-source-dir internal/dev/doctemplates --rendered-website-dir "$$rendered" && \
	rm -rf $(addprefix docs/,$(GENERATED_DOCS)) && cp -R "$$rendered"/. docs

# For one scenario: make bench BENCHFLAGS='-run ^load$$ -rounds 1 -size 10000'
bench: need-go
	@go build -o .tools/bench ./internal/dev/bench
	@.tools/bench $(BENCHFLAGS)

need-go:
	@command -v go >/dev/null || { echo "Install Go 1.27 or later: https://go.dev/dl/" >&2; exit 1; }
