package guest

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/spillway-hook/spillway/internal/conversation"
	"github.com/spillway-hook/spillway/internal/disk"
	"github.com/spillway-hook/spillway/internal/excerpt"
)

// Step describes a past call in dir. The hosts' names for tools and arguments differ, but do not clash.
func Step(id, tool string, args gjson.Result, dir string) conversation.Step {
	s := conversation.Step{Kind: conversation.Called, ID: id, Dir: dir}
	if path := cmp.Or(args.Get("path").Str, args.Get("filePath").Str); path != "" {
		s.Path = disk.From(dir, path)
	}
	switch tool {
	case "bash":
		s.Kind, s.Text = conversation.Ran, args.Get("command").Str
	case "grep", "glob":
		s.Kind, s.Text = conversation.Searched, args.Get("pattern").Str
	case "edit":
		s.Kind, s.Text = conversation.Edited, cmp.Or(args.Get("new_str").Str, args.Get("newString").Str)
	case "create", "write":
		s.Kind, s.Text = conversation.Wrote, cmp.Or(args.Get("file_text").Str, args.Get("content").Str)
	case "view":
		s.Kind, s.Lines = conversation.Read, excerpt.Span{First: int(args.Get("view_range.0").Int()), Last: int(args.Get("view_range.1").Int())}
	case "read":
		s.Kind = conversation.Read
		if first, count := max(1, int(args.Get("offset").Int())), int(args.Get("limit").Int()); count > 0 {
			s.Lines = excerpt.Span{First: first, Last: first + count - 1}
		}
	}
	return s
}
