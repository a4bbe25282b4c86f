package tools

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// widget returns a tool, with a copy on PATH that prints the given version.
func widget(t *testing.T, onPath string, install installer) (tool *Tool, pathCopy string) {
	t.Helper()
	pathCopy = filepath.Join(t.TempDir(), "widget")
	if err := writeFile(pathCopy, []byte("#!/bin/sh\necho Widget v"+onPath)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(pathCopy))
	return &Tool{Name: "widget", Version: "2.1.0", file: "bin/widget", accepts: ">= 2", probe: withArgs(), fromMakers: install}, pathCopy
}

func TestACopyOnPathIsUsedIfItsVersionWillDo(t *testing.T) {
	tool, want := widget(t, "2.0.3", byHand)
	if got, err := tool.find(t.Context(), t.TempDir()); got != want {
		t.Errorf("found %q, want %q: %v", got, want, err)
	}
}

func TestAnOldCopyGivesWayToOneInstallation(t *testing.T) {
	var installs atomic.Int32
	tool, _ := widget(t, "1.9.0", func(_ context.Context, tool *Tool, dir string) error {
		err := writeFile(filepath.Join(dir, tool.file), nil)
		if installs.Add(1) == 1 {
			return errors.New("cut off")
		}
		return err
	})
	folder := t.TempDir()
	if _, err := tool.find(t.Context(), folder); err == nil || !strings.HasPrefix(err.Error(), "install widget 2.1.0") {
		t.Errorf("a failed installation gave %v, want what to install", err)
	}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			if got, err := tool.find(t.Context(), folder); got != filepath.Join(folder, "widget-2.1.0", "bin", "widget") {
				t.Errorf("found %q: %v", got, err)
			}
		})
	}
	callers.Wait()
	if installs.Load() != 2 {
		t.Errorf("%d installations, want the failed one and one more", installs.Load())
	}
}

func TestADownloadMustMatchItsChecksum(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	file, _ := archive.Create("tofu")
	fmt.Fprint(file, "program")
	archive.Close()

	for summed, want := range map[string]string{packed.String(): "program", "something else": ""} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/v1.11.5/tofu_1.11.5_SHA256SUMS") {
				fmt.Fprintf(w, "%x  tofu.zip\n", sha256.Sum256([]byte(summed)))
			} else {
				fmt.Fprint(w, &packed)
			}
		}))
		t.Cleanup(server.Close)
		dir := t.TempDir()
		err := fromOpenTofu(server.URL)(t.Context(), OpenTofu, dir)
		if got, _ := os.ReadFile(filepath.Join(dir, OpenTofu.file)); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("installed %q, want %q: %v", got, want, err)
		}
	}
}
