package tools

import (
	"bytes"
	"context"
	"os/exec"
	"path/filepath"
)

// These are the programs, at the versions that the project is tested with.
var (
	Terraform = &Tool{
		Name: "terraform", Version: "1.15.5", file: "bin/terraform",
		accepts: ">= 1.14", probe: withArgs("version"), // Actions and lists came with 1.14.
		conda: []string{"terraform"}, fromMakers: fromHashiCorp,
	}
	OpenTofu = &Tool{
		Name: "opentofu", Version: "1.11.5", file: "bin/tofu",
		accepts: ">= 1.11", probe: withArgs("version"),
		conda: []string{"opentofu"}, fromMakers: fromOpenTofu("https://github.com/opentofu/opentofu/releases/download"),
	}
	// AWSProvider is a filesystem mirror that holds hashicorp/aws.
	AWSProvider = &Tool{
		Name: "terraform-provider-aws", Version: "6.46.0", file: "plugins",
		conda: []string{"terraform-provider-aws"}, fromMakers: fromTerraformRegistry,
	}
	// Moto is a Python that can run moto's server. The tests rely on what this very version emulates.
	Moto = &Tool{
		Name: "moto", Version: "5.1.22", file: "bin/python3",
		accepts: "5.1.22", probe: pythonPackages("moto", "flask", "flask-cors"),
		conda: []string{"moto", "flask", "flask-cors"}, fromMakers: fromPip("moto[server]"),
	}
	// Boto3 is a Python that has boto3.
	Boto3 = &Tool{
		Name: "boto3", Version: "1.43.107", file: "bin/python3",
		accepts: "1.43.107", probe: pythonPackages("boto3"),
		conda: []string{"boto3"}, fromMakers: fromPip("boto3"),
	}
	Node = &Tool{
		Name: "nodejs", Version: "26", file: "bin/node",
		accepts: ">= 26", probe: withArgs("--version"),
		conda: []string{"nodejs"}, fromMakers: byHand,
	}
	// Dynalite is a link to a script at the top of dynalite's package.
	Dynalite = &Tool{
		Name: "dynalite", Version: "4.0.0", file: "node_modules/.bin/dynalite",
		accepts: "~> 4.0", probe: npmPackage, fromMakers: fromNPM,
	}
	// AWSCLI is for the guides. Version 2 is not accepted, as its early releases ignore AWS_ENDPOINT_URL and would call AWS.
	AWSCLI = &Tool{
		Name: "awscli", Version: "1.44.63", file: "bin/aws",
		accepts: "~> 1.29", probe: withArgs("--version"),
		conda: []string{"awscli"}, fromMakers: fromPip("awscli"),
	}
	JQ = &Tool{
		Name: "jq", Version: "1.7.1", file: "bin/jq",
		accepts: ">= 1.6", probe: jqVersion,
		conda: []string{"jq"}, fromMakers: byHand,
	}
	// Each version of the next two gives other findings or other text, so only one will do.
	GolangCILint = &Tool{
		Name: "golangci-lint", Version: "2.16.0", file: "bin/golangci-lint",
		accepts: "2.16.0", probe: withArgs("version"),
		conda: []string{"golangci-lint"}, fromMakers: fromGo("github.com/golangci/golangci-lint/v2/cmd/golangci-lint"),
	}
	TFPluginDocs = &Tool{
		Name: "tfplugindocs", Version: "0.25.0", file: "bin/tfplugindocs",
		accepts: "0.25.0", probe: withArgs("--version"),
		fromMakers: fromGo("github.com/hashicorp/terraform-plugin-docs/cmd/tfplugindocs"),
	}
	GoReleaser = &Tool{
		Name: "goreleaser", Version: "2.11.2", file: "bin/goreleaser",
		accepts: "~> 2.11", probe: withArgs("--version"),
		conda: []string{"goreleaser"}, fromMakers: fromGo("github.com/goreleaser/goreleaser/v2"),
	}
)

// All lists the tools.
var All = []*Tool{Terraform, OpenTofu, AWSProvider, Moto, Boto3, Node, Dynalite, AWSCLI, JQ, GolangCILint, TFPluginDocs, GoReleaser}

func withArgs(args ...string) prober {
	return func(ctx context.Context, path string) ([]byte, error) {
		return command(ctx, path, args...).Output()
	}
}

// jqVersion adds the third number, which a release such as jq-1.6 lacks.
func jqVersion(ctx context.Context, path string) ([]byte, error) {
	printed, err := command(ctx, path, "--version").Output()
	return append(bytes.TrimSpace(printed), ".0"...), err
}

func pythonPackages(names ...string) prober {
	const script = "import sys; from importlib.metadata import version; print(*map(version, sys.argv[1:]))"
	return withArgs(append([]string{"-c", script}, names...)...)
}

func npmPackage(ctx context.Context, path string) ([]byte, error) {
	script, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	manifest := filepath.Join(filepath.Dir(script), "package.json")
	return exec.CommandContext(ctx, "node", "-p", "require(process.argv[1]).version", manifest).Output()
}
