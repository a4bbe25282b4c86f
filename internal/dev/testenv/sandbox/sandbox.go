// Package sandbox runs Terraform or OpenTofu on the provider as built from this
// checkout, cut off from registries and from the user's settings and credentials.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"terraform-provider-dynamodb/internal/dev/testenv/emulator"
	"terraform-provider-dynamodb/internal/dev/tools"
)

// Source is the provider's address.
const Source = "terraform.local/local/dynamodb"

// RequiredProviders is the block that each configuration needs.
const RequiredProviders = `terraform {
  required_providers {
    dynamodb = { source = "` + Source + `" }
  }
}
`

// ProviderBlock configures the provider for an emulator.
func ProviderBlock(endpoint string) string {
	return fmt.Sprintf(`provider "dynamodb" {
  region     = %q
  endpoint   = %q
  access_key = %q
  secret_key = %q
}
`, emulator.Region, endpoint, emulator.AccessKey, emulator.SecretKey)
}

// AWSProviderBlock configures hashicorp/aws for an emulator.
func AWSProviderBlock(endpoint string) string {
	return fmt.Sprintf(`terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

provider "aws" {
  region                      = %q
  skip_credentials_validation = true
  skip_requesting_account_id  = true
  skip_metadata_api_check     = true
  s3_use_path_style           = true
  endpoints {
    dynamodb = %[2]q
    s3       = %[2]q
    sts      = %[2]q
  }
}
`, emulator.Region, endpoint)
}

// BuildProvider compiles the provider into a filesystem mirror.
func BuildProvider(ctx context.Context, mirror string, flags ...string) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	binary := filepath.Join(mirror, Source, "0.0.1", runtime.GOOS+"_"+runtime.GOARCH, "terraform-provider-dynamodb")
	// Without symbols it links faster, and Terraform hashes it for every command.
	build := exec.CommandContext(ctx, "go", append([]string{"build", "-ldflags=-s -w", "-o", binary}, flags...)...)
	build.Dir = root
	if printed, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the provider: %w\n%s", err, printed)
	}
	return nil
}

// AWSEnv keeps the AWS SDK away from real accounts and from instance metadata.
func AWSEnv() []string {
	return []string{
		"AWS_ACCESS_KEY_ID=" + emulator.AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + emulator.SecretKey,
		"AWS_REGION=" + emulator.Region,
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Sandbox is a folder for a configuration, with a home folder of its own.
type Sandbox struct {
	Dir  string
	Home string
	Env  []string // This is the whole environment of each command. A later entry wins.
	CLI  string
}

// New lays out a sandbox under parent, whose providers all come from mirrors.
func New(ctx context.Context, cli *tools.Tool, parent, endpoint string, mirrors ...string) (*Sandbox, error) {
	path, err := cli.Path(ctx)
	if err != nil {
		return nil, err
	}
	s := &Sandbox{CLI: path, Dir: filepath.Join(parent, "work"), Home: filepath.Join(parent, "home")}
	s.Env = append(AWSEnv(),
		"AWS_ENDPOINT_URL="+endpoint, // This catches each service that a configuration does not point there itself.
		"PATH="+os.Getenv("PATH"),
		"HOME="+s.Home,
		"TF_CLI_CONFIG_FILE="+s.settingsPath(),
		"TF_IN_AUTOMATION=1",
		"TF_INPUT=0",
		"CHECKPOINT_DISABLE=1",
	)
	return s, errors.Join(s.UseMirrors(mirrors...), os.MkdirAll(s.Dir, 0o750))
}

func (s *Sandbox) settingsPath() string { return filepath.Join(s.Home, "cli.tfrc") }

// UseMirrors makes these folders the only source of providers.
func (s *Sandbox) UseMirrors(mirrors ...string) error {
	var methods strings.Builder
	for _, mirror := range mirrors {
		fmt.Fprintf(&methods, "  filesystem_mirror { path = %q }\n", mirror)
	}
	return write(s.settingsPath(), "provider_installation {\n"+methods.String()+"}\n")
}

// Write puts a file into the configuration's folder.
func (s *Sandbox) Write(name, text string) error { return write(filepath.Join(s.Dir, name), text) }

// CopyExample copies a folder under examples into the configuration's folder,
// without the state and lock files that a run in place may have left there.
func (s *Sandbox) CopyExample(name string) error {
	root, err := tools.Root()
	if err != nil {
		return err
	}
	example := os.DirFS(filepath.Join(root, "examples", name))
	return fs.WalkDir(example, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(path, ".terraform") || strings.Contains(path, ".tfstate") {
			return err
		}
		text, err := fs.ReadFile(example, path)
		if err != nil {
			return err
		}
		return s.Write(path, string(text))
	})
}

func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Command prepares a call of the CLI. When ctx ends the CLI is interrupted, not
// killed, so that it stops its providers.
func (s *Sandbox) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.CLI, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	// In a group of its own, the CLI does not get a terminal's Ctrl-C a second time.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}
