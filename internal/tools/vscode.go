package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/jsonfile"
	"github.com/spillway-hook/spillway/internal/tools/ide"
	"github.com/spillway-hook/spillway/internal/workspace"
)

const interpreterKey = "python.defaultInterpreterPath"

// editorSettings maps a key to a JSON scalar, where null removes the key.
type editorSettings map[string]json.RawMessage

func (editorSettings) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AdditionalProperties: &jsonschema.Schema{Types: []string{"string", "number", "boolean", "null"}}}
}

// editSettings returns .vscode/settings.json with the changes made but not saved, or nil when
// none are asked for. python is the interpreter as it will be stored.
func (c *call) editSettings(dir string, args configureArgs, python string) (*jsonfile.Document, error) {
	// The editor runs its interpreter unasked, which would be a way out of the sandbox.
	offerPython := args.PythonInterpreter != nil && python != "" && !c.sandboxed()
	if len(args.VSCodeSettings) == 0 && !offerPython {
		return nil, nil
	}
	document, err := c.openSettings(dir)
	switch {
	case err != nil && len(args.VSCodeSettings) == 0:
		c.notice("The editor was not told of the interpreter: %v", err)
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("vscode_settings: %w", err)
	}
	var problems []error
	for _, key := range slices.Sorted(maps.Keys(args.VSCodeSettings)) {
		if err := setSetting(document, key, gjson.ParseBytes(args.VSCodeSettings[key])); err != nil {
			problems = append(problems, fmt.Errorf("vscode_settings: %w", err))
		}
	}
	if offerPython && !document.Get(interpreterKey).Exists() {
		if dir != c.workspace.Root {
			python = c.workspace.Absolute(c.workspace.Root, python)
		}
		problems = append(problems, document.Set(jsonfile.Quote(python), interpreterKey))
	}
	return document, errors.Join(problems...)
}

func setSetting(document *jsonfile.Document, key string, value gjson.Result) error {
	if err := ide.CheckSetting(key, value); err != nil {
		return err
	}
	switch value.Type {
	case gjson.Null:
		return document.Delete(key)
	case gjson.String:
		return document.Set(jsonfile.Quote(value.Str), key)
	default:
		return document.Set(value.Raw, key)
	}
}

// openSettings opens the one protected file that a tool may change, and never through a link.
func (c *call) openSettings(dir string) (*jsonfile.Document, error) {
	path := filepath.Join(dir, ".vscode", "settings.json")
	if resolved, err := disk.Resolve("", path); err != nil || resolved != path {
		return nil, fmt.Errorf("%s leads through a symbolic link; change it with Edit", c.workspace.Name(path))
	}
	if err := c.workspace.CheckWrite(path); err != nil && !errors.Is(err, workspace.ErrProtected) {
		return nil, fmt.Errorf("%s is %w", c.workspace.Name(path), err)
	}
	return jsonfile.Open(path)
}
