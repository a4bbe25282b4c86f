package tools

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hc-install/product"
	"github.com/hashicorp/hc-install/releases"
)

func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	return cmd
}

// quietly runs an installer, and shows what it printed only if it fails.
func quietly(cmd *exec.Cmd) error {
	printed, err := cmd.CombinedOutput()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s", printed)
		return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
	}
	return nil
}

func fromCondaForge(ctx context.Context, tool *Tool, dir string) error {
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(manager); err == nil && len(tool.conda) > 0 {
			args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
			args = append(append(args, tool.conda[0]+"="+tool.Version), tool.conda[1:]...)
			return quietly(command(ctx, manager, args...))
		}
	}
	return errors.ErrUnsupported
}

func byHand(context.Context, *Tool, string) error { return errors.New("no version on PATH will do") }

func fromHashiCorp(ctx context.Context, tool *Tool, dir string) error {
	release := releases.ExactVersion{
		Product:    product.Terraform,
		Version:    version.Must(version.NewVersion(tool.Version)),
		InstallDir: filepath.Join(dir, "bin"),
	}
	if err := os.MkdirAll(release.InstallDir, 0o750); err != nil {
		return err
	}
	_, err := release.Install(ctx)
	return err
}

func fromTerraformRegistry(ctx context.Context, tool *Tool, dir string) error {
	terraform, err := Terraform.Path(ctx)
	if err != nil {
		return err
	}
	config := fmt.Sprintf("terraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\", version = %q }\n  }\n}\n", tool.Version)
	if err := writeFile(filepath.Join(dir, "main.tf"), []byte(config)); err != nil {
		return err
	}
	// A plugin cache has the layout of an unpacked mirror, as conda-forge's package does.
	mirror := filepath.Join(dir, tool.file)
	if err := os.Mkdir(mirror, 0o750); err != nil {
		return err
	}
	cmd := command(ctx, terraform, "-chdir="+dir, "init")
	cmd.Env = append(cmd.Env, "TF_PLUGIN_CACHE_DIR="+mirror)
	return quietly(cmd)
}

func fromPip(requirement string) installer {
	return func(ctx context.Context, tool *Tool, dir string) error {
		if err := quietly(command(ctx, "python3", "-m", "venv", dir)); err != nil {
			return err
		}
		return quietly(command(ctx, filepath.Join(dir, "bin", "python3"), "-m", "pip", "install", requirement+"=="+tool.Version))
	}
}

func fromNPM(ctx context.Context, tool *Tool, dir string) error {
	node, err := Node.Path(ctx)
	if err != nil {
		return err
	}
	// env finds npm on the new PATH, where npm in turn finds its node.
	path := "PATH=" + filepath.Dir(node) + string(os.PathListSeparator) + os.Getenv("PATH")
	return quietly(command(ctx, "env", path,
		"npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", tool.Name+"@"+tool.Version))
}

func fromGo(pkg string) installer {
	return func(ctx context.Context, tool *Tool, dir string) error {
		cmd := command(ctx, "go", "install", pkg+"@v"+tool.Version)
		cmd.Env = append(cmd.Env, "GOBIN="+filepath.Join(dir, "bin"))
		return quietly(cmd)
	}
}

func fromOpenTofu(releasesURL string) installer {
	return func(ctx context.Context, tool *Tool, dir string) error {
		prefix := fmt.Sprintf("%s/v%s/tofu_%[2]s_", releasesURL, tool.Version)
		sums, err := download(ctx, prefix+"SHA256SUMS")
		if err != nil {
			return err
		}
		packed, err := download(ctx, prefix+runtime.GOOS+"_"+runtime.GOARCH+".zip")
		if err != nil {
			return err
		}
		if !strings.Contains(string(sums), fmt.Sprintf("%x ", sha256.Sum256(packed))) {
			return errors.New("the download does not match its published checksum")
		}
		archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		if err != nil {
			return err
		}
		program, err := fs.ReadFile(archive, filepath.Base(tool.file))
		if err != nil {
			return err
		}
		return writeFile(filepath.Join(dir, tool.file), program)
	}
}

func download(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o700)
}
