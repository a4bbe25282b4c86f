package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dynamodb/internal/dev/testenv"
	"terraform-provider-dynamodb/internal/dev/tools"
)

const (
	guidesFolder  = "../../../docs/guides"
	guideEndpoint = "http://localhost:8000"
	notRun        = "<!-- The tests do not run this block. -->"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^([^\n]*)\n+```(\\w+)\n(.*?)^```$")
	namedFile   = regexp.MustCompile("`([^` ]+)`:$")
)

// A block is a guide's fenced code, with the line that leads to it. Its meaning is:
//
//	shell   Commands. They must succeed, unless their output shows an error.
//	text    Lines that those commands print, in this order. "…" stands for any text.
//	diff    An edit of the file that ends the lead, as in "Change `flags.yaml`:".
//	other   That file's content or, under examples, an excerpt of it.
type block struct{ lead, language, body string }

func blocksOf(page string) (blocks []block) {
	for _, match := range fencedBlock.FindAllStringSubmatch(page, -1) {
		if match[1] != notRun {
			blocks = append(blocks, block{match[1], match[2], match[3]})
		}
	}
	return blocks
}

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheTaskGuidesWorkAsWritten(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"first-table", "review", "take-over", "preview", "spreadsheet", "ci", "privacy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReader(t)
			blocks := blocksOf(readFile(t, guidesFolder, name+".md"))
			for i, b := range blocks {
				switch b.language {
				case "shell":
					next := blocks[min(i+1, len(blocks)-1)]
					r.run(b.body, next.language == "text" && strings.Contains(next.body, "Error: "))
				case "text":
					r.expect(b.body)
				case "diff":
					r.edit(r.fileOf(b), b.body)
				default:
					r.write(r.fileOf(b), b.body)
				}
			}
			if r.printed == "" {
				t.Error("the guide does not end with a command's output")
			}
		})
	}
}

func TestTheREADMEShowsThePlanOfAGuide(t *testing.T) {
	t.Parallel()
	guide, blocks := readFile(t, guidesFolder, "review.md"), blocksOf(readFile(t, "../../../README.md"))
	for _, language := range []string{"terraform", "text"} {
		i := slices.IndexFunc(blocks, func(b block) bool { return b.language == language })
		if i < 0 || !strings.Contains(guide, blocks[i].body) {
			t.Errorf("the README's first %s block is not from review.md", language)
		}
	}
}

// A reader follows a guide in one shell, from the top of a checkout.
type reader struct {
	*testenv.Workspace

	t       *testing.T
	top     string
	printed string
}

func newReader(t *testing.T) *reader {
	t.Helper()
	r := &reader{Workspace: testenv.Terraform(t, testenv.Moto(t)), t: t, top: t.TempDir()}
	r.Dir = filepath.Join(r.top, "examples")
	if err := r.CopyExample("."); err != nil {
		t.Fatal(err)
	}
	r.Dir = r.top

	commands := t.TempDir()
	for _, tool := range []*tools.Tool{tools.Terraform, tools.AWSCLI, tools.JQ} {
		path, err := tool.Path(t.Context())
		if err == nil {
			err = os.Symlink(path, filepath.Join(commands, filepath.Base(path)))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	r.Unsetenv("TF_INPUT")
	r.Env = append(r.Env, "TF_CLI_ARGS=-no-color", "PATH="+commands+":"+os.Getenv("PATH"))

	// Every guide starts from the variables that the first one sets.
	r.run(blocksOf(readFile(t, guidesFolder, "first-table.md"))[0].body, false)
	return r
}

// run answers "yes" to a question, and keeps the folder and the variables for the next commands.
func (r *reader) run(commands string, mustFail bool) {
	r.t.Helper()
	saved := filepath.Join(r.Home, "environment")
	script := "trap 'env -0 >\"$0\"' EXIT\n" + strings.ReplaceAll(commands, guideEndpoint, testenv.Moto(r.t))
	cmd := exec.CommandContext(r.t.Context(), "bash", "-e", "-o", "pipefail", "-c", script, saved)
	cmd.Dir, cmd.Env, cmd.Stdin = r.Dir, r.Env, strings.NewReader("yes\n")
	printed, err := cmd.CombinedOutput()
	r.printed = string(printed)
	if (err != nil) != mustFail {
		r.t.Fatalf("%sended with the error %v:\n%s", commands, err, printed)
	}
	r.Env = strings.FieldsFunc(readFile(r.t, saved), func(c rune) bool { return c == 0 })
	if !slices.Contains(r.Env, "AWS_ENDPOINT_URL="+testenv.Moto(r.t)) {
		r.t.Fatalf("%spoints away from the emulator", commands)
	}
	for _, entry := range r.Env {
		if dir, ok := strings.CutPrefix(entry, "PWD="); ok {
			r.Dir = dir
		}
	}
}

// expect ignores how the text is spaced, as Terraform wraps it to the terminal.
func (r *reader) expect(lines string) {
	r.t.Helper()
	unwrapped := func(text string) string { return " " + strings.Join(strings.Fields(text), " ") + " " }
	rest := unwrapped(r.printed)
	for line := range strings.Lines(lines) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(unwrapped(line)), "…", ".*?")
		found := regexp.MustCompile(pattern).FindStringIndex(rest)
		if found == nil {
			r.t.Errorf("the output lacks %q, or has it too early:\n%s", line, r.printed)
			return
		}
		rest = rest[found[1]-1:]
	}
}

func (r *reader) fileOf(b block) string {
	r.t.Helper()
	match := namedFile.FindStringSubmatch(b.lead)
	if match == nil {
		r.t.Fatalf("%q does not end with the name of a file", b.lead)
	}
	return match[1]
}

func (r *reader) write(file, content string) {
	r.t.Helper()
	if !strings.HasPrefix(file, "examples/") {
		r.Write(file, content)
	} else if !strings.Contains(readFile(r.t, r.top, file), content) {
		r.t.Errorf("%s does not have\n%s", file, content)
	}
}

func (r *reader) edit(file, diff string) {
	r.t.Helper()
	var before, after string
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text := r.Read(file)
	if strings.Count(text, before) != 1 {
		r.t.Fatalf("%s does not have this exactly once:\n%s", file, before)
	}
	r.Write(file, strings.Replace(text, before, after, 1))
}
