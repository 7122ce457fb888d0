package main

import (
	"errors"
	"strings"

	"github.com/peterh/liner"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
)

// prompt reads MQSC from the terminal, with history and completion. The history
// is not saved, as a command can hold a password.
type prompt struct {
	editor *liner.State
	unread strings.Reader
}

func newPrompt() *prompt {
	editor := liner.NewLiner()
	editor.SetCtrlCAborts(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetCompleter(complete)
	return &prompt{editor: editor}
}

// complete also ends a word that is certain, so that the next can be typed.
func complete(line string) []string {
	candidates := mqsc.Complete(line)
	if len(candidates) == 1 && !strings.HasSuffix(candidates[0], "(") {
		candidates[0] += " "
	}
	return candidates
}

func (p *prompt) Read(into []byte) (int, error) {
	for p.unread.Len() == 0 {
		line, err := p.editor.Prompt("mqsc> ")
		if errors.Is(err, liner.ErrPromptAborted) {
			continue // Ctrl-C drops the line, as in a shell
		} else if err != nil {
			return 0, err
		}
		if strings.TrimSpace(line) != "" {
			p.editor.AppendHistory(line)
		}
		p.unread.Reset(line + "\n")
	}
	return p.unread.Read(into)
}

func (p *prompt) Close() error { return p.editor.Close() }
