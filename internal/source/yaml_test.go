package source_test

import "testing"

func yamlFile(content string) files { return files{"p.yaml": content} }

func TestYAMLScalarsAreTextUnlessJSONWouldAgree(t *testing.T) {
	checkReadings(t, map[string]reading{
		"text": {
			files: yamlFile("id: a\nv: [NO, on, 007, 0x1F, 1_000, +4930123, 2024-01-31, 12:30, '1', !!str true, '.nan', -e1, .]"),
			rows:  list{`id="a" v=["NO" "on" "007" "0x1F" "1_000" "+4930123" "2024-01-31" "12:30" "1" "true" ".nan" "-e1" "."]`},
		},
		"others": {
			files: yamlFile("id: a\nn:\nv: [True, false, ~, -1.50, .5, 5., 1e3, 12345678901234567890.123456789, !!int '7']"),
			rows:  list{`id="a" n=null v=[true false null -1.5 0.5 5 1000 12345678901234567890.123456789 7]`},
		},
		"declared text keeps its spelling": {files: yamlFile("id: 12e3\nv: 1.10"), schema: names{"v": "string"}, rows: list{`id="12e3" v="1.10"`}},
		"blocks":                           {files: yamlFile("id: a\r\nv: |\r\n  1\r\n  2\r\n3: >-\r\n  4\r\n"), rows: list{`3="4" id="a" v="1\n2\n"`}},
		"binary values and sets":           {files: yamlFile("id: a\nb: [!!binary AQI=]\ns: !!set {y, x}"), rows: list{`b=[0x0102] id="a" s=<"x" "y">`}},
	})
}

func TestYAMLAliasesAndMergesAreExpanded(t *testing.T) {
	reading{
		files: yamlFile(`
- &a {id: a, x: 1, l: &l [1]}
- &b {<<: *a, id: b, y: 2}
- {<<: [{x: 9}, *b], id: c, m: *l, "<<": t}`),
		rows: list{`id="a" l=[1] x=1`, `id="b" l=[1] x=1 y=2`, `<<="t" id="c" l=[1] m=[1] x=9 y=2`},
	}.check(t)
}

func TestYAMLFaultsHaveTheirLines(t *testing.T) {
	checkReadings(t, map[string]reading{
		"bad rows": {
			files: yamlFile("# stock\n- id: a\n\n- v: 1\n---\n---\nid: b\nid: c\n"), rows: list{`id="a"`},
			bad: list{`|p.yaml:4: column "id": the key is missing`, `|p.yaml:7: the name "id" is there twice`},
		},
		"syntax":            {files: yamlFile("- id: a\n  v: SECRET: x\n"), fails: "p.yaml:2: not valid YAML: mapping values are not allowed"},
		"a later document":  {files: yamlFile("id: a\n---\nid: b\n---\nid: [\n"), fails: "p.yaml:6: not valid YAML"},
		"an unknown alias":  {files: yamlFile("id: a\nv: *SECRET\n"), fails: "p.yaml:2: not valid YAML: an alias has no anchor"},
		"an endless alias":  {files: yamlFile("id: a\nv: &v [*v]\n"), fails: "p.yaml:2: an alias refers to a value that contains it"},
		"a tag":             {files: yamlFile("id: a\nv: !SECRET\n"), fails: "p.yaml:2: the value has a tag"},
		"a template":        {files: yamlFile("id: a\nv: {{ SECRET }}\n"), fails: "p.yaml:2: a name must be plain text"},
		"a merge of a text": {files: yamlFile("id: a\n<<: SECRET\n"), fails: "p.yaml:2: << can only merge mappings"},
		"only comments":     {files: yamlFile("# none yet\n"), empty: list{"p.yaml"}},
	})
}
