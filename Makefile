GOLANGCI_LINT := v2.15.0
TOOLS := $(CURDIR)/bin/tools
# The recorder is built and tested wherever PortAudio's headers are.
TAGS = $(shell pkg-config --exists portaudio-2.0 2>/dev/null && echo portaudio)

.PHONY: build run test test-tools eval lint clean

build:
	CGO_ENABLED=0 go build -trimpath -o bin/nlsh ./cmd/nlsh
	$(if $(TAGS),-CGO_ENABLED=1 go build -trimpath -tags portaudio -o bin/nlsh-rec ./cmd/nlsh-rec)

run: build
	@bin/nlsh setup --if-needed || echo 'No model is set up, so only commands will work; `nlsh setup` tries again.'
	@bin/nlsh || true

test: test-tools
	go test -tags '$(TAGS)' -timeout 30m $(TESTFLAGS) ./...

test-tools:
	@.ci/install-test-tools

eval: build
	go run ./internal/testrig/eval $(EVALFLAGS)

lint: $(TOOLS)/golangci-lint
	go vet -tags '$(TAGS)' ./...
	GOOS=darwin GOARCH=arm64 go vet ./...
	$(TOOLS)/golangci-lint run ./...

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)

clean:
	rm -rf bin dist
