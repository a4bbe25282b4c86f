// Package tools finds the programs that the tests, the demo and the benchmark
// run, and installs missing ones into the checkout's .tools folder.
package tools

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-version"
)

// Tool is a program at a pinned version.
type Tool struct {
	Name    string
	Version string

	file       string   // This is the path within an installation. Its base name is looked for on PATH.
	accepts    string   // A copy on PATH must meet this version constraint. If it is empty, PATH is not used.
	probe      prober   // This prints the version of a copy on PATH.
	conda      []string // These are the tool's conda-forge packages, if it has any.
	fromMakers installer

	once sync.Once
	path string
	err  error
}

type (
	prober    func(ctx context.Context, path string) ([]byte, error)
	installer func(ctx context.Context, tool *Tool, dir string) error
)

// Path returns the tool's file, and installs it first if need be.
func (t *Tool) Path(ctx context.Context) (string, error) {
	t.once.Do(func() {
		folder, err := Folder()
		if err != nil {
			t.err = err
			return
		}
		t.path, t.err = t.find(ctx, folder)
	})
	return t.path, t.err
}

func (t *Tool) find(ctx context.Context, folder string) (string, error) {
	if path, ok := t.onPath(ctx); ok {
		return path, nil
	}
	dir := filepath.Join(folder, t.Name+"-"+t.Version)
	// Test processes of several packages start at once.
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", err
	}
	defer lock.Close()

	// Python environments cannot be moved, so a marker tells a whole one from a broken one.
	marker := filepath.Join(dir, ".installed")
	if _, err := os.Stat(marker); err != nil {
		if err := t.install(ctx, dir); err != nil {
			return "", fmt.Errorf("install %s %s and put it on PATH, or install micromamba: %w", t.Name, t.Version, err)
		}
		if err := os.WriteFile(marker, nil, 0o600); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, t.file), nil
}

var versionPattern = regexp.MustCompile(`\d+\.\d+\.\d+`)

func (t *Tool) onPath(ctx context.Context) (string, bool) {
	path, err := exec.LookPath(filepath.Base(t.file))
	if err != nil || t.accepts == "" {
		return "", false
	}
	printed, err := t.probe(ctx, path)
	if err != nil {
		return "", false
	}
	found, err := version.NewVersion(string(versionPattern.Find(printed)))
	return path, err == nil && version.MustConstraints(version.NewConstraint(t.accepts)).Check(found)
}

func (t *Tool) install(ctx context.Context, dir string) error {
	fmt.Fprintf(os.Stderr, "Installing %s %s into %s\n", t.Name, t.Version, dir)
	var err error
	for _, from := range []installer{fromCondaForge, t.fromMakers} {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		err = from(ctx, t, dir)
		if err == nil {
			return nil
		}
	}
	return err
}

// Root is the top folder of the checkout that holds the working directory.
var Root = sync.OnceValues(func() (string, error) {
	module, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout with `go env`: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(module))), nil
})

// Folder is where tools are installed. Checkouts may share one through a symbolic link.
func Folder() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(root, ".tools")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}
