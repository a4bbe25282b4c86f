package testenv

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-dynamodb/internal/dev/testenv/sandbox"
	"terraform-provider-dynamodb/internal/dev/tools"
)

var providerMirror = shared(func(ctx context.Context) (string, error) {
	var flags []string
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	mirror := filepath.Join(scratch, "mirror")
	return mirror, sandbox.BuildProvider(ctx, mirror, flags...)
})

// Workspace is an initialised folder in which a real CLI runs the built provider.
// It starts with versions.tf and provider.tf, which a test may overwrite.
type Workspace struct {
	*sandbox.Sandbox

	t        testing.TB
	endpoint string
}

// Terraform returns a workspace for Terraform, with the provider pointed at endpoint.
func Terraform(t testing.TB, endpoint string) *Workspace {
	t.Helper()
	return newWorkspace(t, tools.Terraform, endpoint)
}

// OpenTofu returns a workspace for OpenTofu, with the provider pointed at endpoint.
func OpenTofu(t testing.TB, endpoint string) *Workspace {
	t.Helper()
	return newWorkspace(t, tools.OpenTofu, endpoint)
}

// CLIs is for tests that run under both.
var CLIs = map[string]func(testing.TB, string) *Workspace{"terraform": Terraform, "opentofu": OpenTofu}

func newWorkspace(t testing.TB, cli *tools.Tool, endpoint string) *Workspace {
	t.Helper()
	box, err := sandbox.New(t.Context(), cli, t.TempDir(), endpoint, providerMirror(t))
	must(t, err)
	w := &Workspace{Sandbox: box, t: t, endpoint: endpoint}
	w.failOnDataRace()
	w.Write("versions.tf", sandbox.RequiredProviders)
	w.Write("provider.tf", ProviderBlock(endpoint))
	w.MustRun("init")
	return w
}

// WithAWS adds the real hashicorp/aws, pointed at the same endpoint. Each command
// then takes seconds.
func (w *Workspace) WithAWS() *Workspace {
	w.t.Helper()
	must(w.t, w.UseMirrors(providerMirror(w.t), toolPath(w.t, tools.AWSProvider)))
	// A module has only one required_providers block, but an override file adds to it.
	w.Write("versions_override.tf", sandbox.RequiredProviders)
	w.Write("versions.tf", sandbox.AWSProviderBlock(w.endpoint))
	w.MustRun("init")
	return w
}

// WithExample replaces the configuration by a folder under examples. A snippet
// gets a required_providers block, and a provider without an endpoint still reaches the
// workspace's own, through the environment.
func (w *Workspace) WithExample(name string) *Workspace {
	w.t.Helper()
	w.Remove("versions.tf")
	w.Remove("provider.tf")
	must(w.t, w.CopyExample(name))
	files, err := fs.Glob(os.DirFS(w.Dir), "*.tf")
	must(w.t, err)
	if !slices.ContainsFunc(files, func(file string) bool { return strings.Contains(w.Read(file), sandbox.Source) }) {
		w.Write("required_providers.tf", sandbox.RequiredProviders)
	}
	w.MustRun("init")
	return w
}

// failOnDataRace reads the detector's own files, as Terraform hides a provider's output.
func (w *Workspace) failOnDataRace() {
	prefix := filepath.Join(w.Home, "race")
	w.Env = append(w.Env, "GORACE=atexit_sleep_ms=0 log_path='"+prefix+"'")
	w.t.Cleanup(func() {
		reports, _ := filepath.Glob(prefix + ".*")
		for _, path := range reports {
			report, _ := os.ReadFile(path)
			w.t.Errorf("the provider has a data race:\n%s", report)
		}
	})
}

// Write puts a file into the workspace.
func (w *Workspace) Write(name, text string) {
	w.t.Helper()
	must(w.t, w.Sandbox.Write(name, text))
}

// Read returns a file of the workspace, such as terraform.tfstate.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(w.Dir, name))
	must(w.t, err)
	return string(text)
}

// Remove deletes a file of the workspace.
func (w *Workspace) Remove(name string) {
	w.t.Helper()
	must(w.t, os.Remove(filepath.Join(w.Dir, name)))
}

// Unsetenv takes variables out of Env.
func (w *Workspace) Unsetenv(names ...string) {
	w.Env = slices.DeleteFunc(w.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// Run runs a command to its end, whatever its exit code.
func (w *Workspace) Run(args ...string) Result {
	w.t.Helper()
	return w.Start(args...).Wait()
}

// MustRun runs a command that has to succeed.
func (w *Workspace) MustRun(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	if result.ExitCode != 0 {
		w.t.Fatalf("%s: exit code %d\n%s", strings.Join(args, " "), result.ExitCode, result.Output)
	}
	return result
}

// MustFail runs a command that has to fail, and not by a crash.
func (w *Workspace) MustFail(args ...string) Result {
	w.t.Helper()
	result := w.Run(args...)
	if result.ExitCode == 0 || strings.Contains(result.Output, "plugin crashed") {
		w.t.Fatalf("%s: want an error, got\n%s", strings.Join(args, " "), result.Output)
	}
	return result
}

// Apply applies the configuration, or a saved plan.
func (w *Workspace) Apply(args ...string) Result {
	w.t.Helper()
	return w.MustRun(append([]string{"apply", "-auto-approve"}, args...)...)
}

// ApplyFails runs an apply that has to fail.
func (w *Workspace) ApplyFails(args ...string) Result {
	w.t.Helper()
	return w.MustFail(append([]string{"apply", "-auto-approve"}, args...)...)
}

// Destroy destroys all that is in state.
func (w *Workspace) Destroy(args ...string) Result {
	w.t.Helper()
	return w.Apply(append([]string{"-destroy"}, args...)...)
}

// PlanFile is where Plan saves, for Apply(PlanFile).
const PlanFile = "saved.tfplan"

// Plan saves a plan and returns it.
func (w *Workspace) Plan(args ...string) *tfjson.Plan {
	w.t.Helper()
	w.MustRun(append([]string{"plan", "-out=" + PlanFile}, args...)...)
	var plan tfjson.Plan
	w.decode(w.MustRun("show", "-json", PlanFile).Stdout, &plan)
	return &plan
}

// ExpectEmptyPlan fails the test if a plan has anything to do.
func (w *Workspace) ExpectEmptyPlan(args ...string) Result {
	w.t.Helper()
	return w.MustRun(append([]string{"plan", "-detailed-exitcode"}, args...)...)
}

// State returns the state as `show -json` has it.
func (w *Workspace) State() *tfjson.State {
	w.t.Helper()
	var state tfjson.State
	w.decode(w.MustRun("show", "-json").Stdout, &state)
	return &state
}

// stateFile is the part of terraform.tfstate that tests read, at no cost of a command.
type stateFile struct {
	Outputs   map[string]struct{ Value json.RawMessage }
	Resources []struct {
		Mode, Type, Name string
		Instances        []struct{ Attributes json.RawMessage }
	}
}

func (w *Workspace) stateFile() (state stateFile) {
	w.t.Helper()
	w.decode(w.Read("terraform.tfstate"), &state)
	return state
}

// Output decodes the named output's value.
func (w *Workspace) Output(name string, into any) {
	w.t.Helper()
	output, ok := w.stateFile().Outputs[name]
	if !ok {
		w.t.Fatalf("the state has no output %q", name)
	}
	w.decode(string(output.Value), into)
}

// Attributes decodes a single resource's state. The address is as "dynamodb_table.x" or "data.dynamodb_items.x".
func (w *Workspace) Attributes(address string, into any) {
	w.t.Helper()
	for _, resource := range w.stateFile().Resources {
		if strings.TrimPrefix(resource.Mode+"."+resource.Type+"."+resource.Name, "managed.") == address && len(resource.Instances) == 1 {
			w.decode(string(resource.Instances[0].Attributes), into)
			return
		}
	}
	w.t.Fatalf("the state has no single %s", address)
}

func (w *Workspace) decode(text string, into any) {
	w.t.Helper()
	must(w.t, json.Unmarshal([]byte(text), into))
}
