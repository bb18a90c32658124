package tools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spillway-hook/spillway/internal/excerpt"
	"github.com/spillway-hook/spillway/internal/txt"
)

const (
	maxNotices     = 12
	maxNoticeChars = 600
)

// render lays out a result: the notices, the error, the text and the footer.
func (c *call) render(text string, err error) string {
	c.mu.Lock()
	notices, engine, conversation := c.notices, c.engine, c.conversation
	c.mu.Unlock()

	var head strings.Builder
	for i, notice := range notices {
		if i == maxNotices {
			fmt.Fprintf(&head, "%s and %d more notices\n", excerpt.Header, len(notices)-i)
			break
		}
		head.WriteString(excerpt.Header + " " + txt.OneLine(notice, maxNoticeChars) + "\n")
	}
	if err != nil && !errors.Is(err, errFailed) {
		text = err.Error() + "\n" + text
	}
	footer := c.footer(engine, conversation)
	body := c.bound(plain(head.String()+text), c.policy.MCP.MaxResultChars-len(footer)-1)
	return strings.TrimRight(body, "\n") + "\n" + footer
}

func (c *call) footer(engine, conversation string) string {
	parts := []string{"engine: " + cmp.Or(engine, "rules")}
	if quota := quotaLeft(c); quota != "" {
		parts = append(parts, "quota left: "+quota)
	}
	if conversation != "" {
		parts = append(parts, "conversation: "+conversation)
	}
	where := "workspace: " + c.workspace.Root
	if n := len(c.workspace.Added); n > 0 {
		where += fmt.Sprintf(" and %d added", n)
	}
	parts = append(parts, where)
	return txt.OneLine("[AGY GOVERNOR TELEMETRY] "+strings.Join(parts, " | "), maxNoticeChars) + " | ZERO-TRUST MEMORY: check the disk"
}

// bound cuts text to limit bytes, at the end of a line where it can, and saves the whole.
func (c *call) bound(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	where := "The rest could not be saved."
	if path, err := c.save(strings.NewReader(text)); err == nil {
		where = "Full result: " + path
	}
	const marks = 80 // room for the words around where
	kept := txt.Prefix(text, max(0, limit-len(where)-marks))
	end := strings.LastIndexByte(kept, '\n') + 1
	if end > len(kept)/2 {
		kept = kept[:end]
	} else {
		line, _, _ := strings.Cut(text[len(kept):], "\n")
		kept += excerpt.Cut(len(line)) + "\n"
	}
	rest := excerpt.Span{First: strings.Count(kept, "\n") + 1, Last: strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1}
	if rest.Len() > 0 {
		kept += excerpt.Gap(rest) + "\n"
	}
	return kept + excerpt.Header + " " + where
}

// plain makes text valid UTF-8 with no control characters but newlines and tabs.
func plain(text string) string {
	return txt.Printable(strings.ReplaceAll(text, "\r\n", "\n"))
}
