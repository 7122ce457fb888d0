package mqsc

import (
	"strings"

	"github.com/waybillmq/waybill/internal/admin"
)

// Complete returns the lines that finish the last keyword of line, in lower
// case if that is how it was begun.
func Complete(line string) []string {
	head := strings.TrimRightFunc(line, isPlain)
	begun := line[len(head):]
	l := lexer{text: head}
	if l.readCommand() != nil {
		return nil
	}
	var lines []string
	for _, keyword := range admin.Keywords(l.words) {
		if !strings.HasPrefix(keyword, strings.ToUpper(begun)) {
			continue
		}
		if begun != strings.ToUpper(begun) {
			keyword = strings.ToLower(keyword)
		}
		lines = append(lines, head+keyword)
	}
	return lines
}
