package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/local/runner"
	"github.com/spillway-hook/spillway/internal/testbed"
	"github.com/spillway-hook/spillway/internal/tools/toolstest"
	"github.com/spillway-hook/spillway/policy"
)

var updateDocs = flag.Bool("update-docs", false, "rewrite the generated parts of docs/tools.md")

func TestTheReferenceMatchesTheSchemas(t *testing.T) {
	t.Parallel()
	path := filepath.Join(testbed.Root(), "docs", "tools.md")
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	commands := "```\n" + strings.Join(runner.Commands(), "\n") + "\n```\n"
	want := withGenerated(t, withGenerated(t, string(page), "commands", commands), "tools", toolReference(t))
	if *updateDocs {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if want != string(page) {
		err = fmt.Errorf("%s is out of date; run: go test ./cmd/spillway-mcp -run Reference -update-docs", path)
	}
	if err != nil {
		t.Error(err)
	}
}

func withGenerated(t *testing.T, page, name, text string) string {
	begin, end := "<!-- generated "+name+" -->\n", "<!-- end of generated "+name+" -->\n"
	before, rest, _ := strings.Cut(page, begin)
	_, after, ok := strings.Cut(rest, end)
	if !ok {
		t.Fatalf("the page has no part between %q and %q", begin, end)
	}
	return before + begin + text + end + after
}

// toolReference describes what the built server offers, with each tool set in turn.
func toolReference(t *testing.T) string {
	var page strings.Builder
	var seen []string
	for _, set := range []string{"", "code", "jobs", "context"} {
		bed := testbed.New(t)
		bed.Setenv("SPILLWAY_MCP_TOOLSETS", set)
		client := toolstest.Serve(bed)
		if set == "" {
			page.WriteString("## The nine tools\n\n")
		} else {
			fmt.Fprintf(&page, "## Tool set `%s`\n\n", set)
		}
		for _, tool := range client.Request("tools/list", nil).Get("result.tools").Array() {
			if name := tool.Get("name").Str; !slices.Contains(seen, name) {
				seen = append(seen, name)
				describeTool(&page, tool)
			}
		}
		for _, prompt := range client.Request("prompts/list", nil).Get("result.prompts").Array() {
			fmt.Fprintf(&page, "### Prompt `%s`\n\n%s\n\n", prompt.Get("name"), prompt.Get("description"))
		}
	}
	return page.String()
}

func describeTool(page *strings.Builder, tool gjson.Result) {
	var hints []string
	for _, hint := range [][2]string{{"readOnly", "read-only"}, {"destructive", "destructive"}, {"idempotent", "idempotent"}, {"openWorld", "open-world"}} {
		if tool.Get("annotations." + hint[0] + "Hint").Bool() {
			hints = append(hints, hint[1])
		}
	}
	fmt.Fprintf(page, "### `%s`\n\n%s\n\n", tool.Get("name"), markdown(tool.Get("description").Str))
	if len(hints) > 0 {
		fmt.Fprintf(page, "Hints: %s.\n\n", strings.Join(hints, ", "))
	}
	if schema := tool.Get("inputSchema"); len(schema.Get("properties").Map()) > 0 {
		page.WriteString("| Argument | Type | Meaning |\n| --- | --- | --- |\n")
		describeArguments(page, "", schema)
		page.WriteString("\n")
	}
}

func describeArguments(page *strings.Builder, prefix string, object gjson.Result) {
	object.Get("properties").ForEach(func(name, schema gjson.Result) bool {
		facts := []string{typeOf(schema)}
		if strings.Contains(object.Get("required").Raw, name.Raw) {
			facts = append(facts, "required")
		}
		for _, limit := range [][2]string{{"minimum", "from %s"}, {"maximum", "up to %s"}, {"maxItems", "at most %s"}, {"default", "default `%s`"}} {
			if value := schema.Get(limit[0]); value.Exists() {
				facts = append(facts, fmt.Sprintf(limit[1], value))
			}
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", prefix, name, strings.Join(facts, "; "), markdown(schema.Get("description").Str))
		describeArguments(page, prefix+name.Str+".", schema)
		describeArguments(page, prefix+name.Str+"[].", schema.Get("items"))
		return true
	})
}

func typeOf(schema gjson.Result) string {
	var choices []string
	for _, value := range schema.Get("enum").Array() {
		choices = append(choices, "`"+value.Str+"`")
	}
	switch {
	case len(choices) > 0:
	case schema.Get("items").Exists():
		return "list of " + typeOf(schema.Get("items"))
	case schema.Get("additionalProperties.type").Exists():
		return "map to " + typeOf(schema.Get("additionalProperties"))
	default:
		for _, kind := range schema.Get("type").Array() {
			choices = append(choices, kind.Str)
		}
	}
	return strings.Join(choices, ", ")
}

func markdown(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "\n", " ").Replace(text)
}

func TestTheDocsNameOnlyRealPolicyKeys(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	var keys []string
	for _, setting := range policy.Load(policy.Source{Getenv: bed.Getenv}).Settings() {
		keys = append(keys, setting.Key+".")
	}
	for _, page := range []string{"tools.md", "install.md"} {
		text := bed.Read(filepath.Join(testbed.Root(), "docs", page))
		for _, match := range regexp.MustCompile("`((?:bash|local|mcp|cloud|ide)\\.\\w+)`").FindAllStringSubmatch(text, -1) {
			if !slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, match[1]+".") }) {
				t.Errorf("%s names %s", page, match[1])
			}
		}
	}
}
