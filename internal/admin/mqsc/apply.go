package mqsc

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/waybillmq/waybill/internal/admin"
	"github.com/waybillmq/waybill/internal/object"
)

// Apply runs a start-up script, in which +QMNAME+ stands for the queue
// manager's name. A command that fails is logged and the rest go on. Commands
// that destroy something run only on the first start, and none enables a channel
// that a restore has stopped.
//
// If the script cannot be read, or a security setting in it is refused, Apply
// runs none of it and returns an error: the start must stop. So it must if a
// command fails and leaves an object without the security that it asked for.
func Apply(a *admin.Admin, name string, in io.Reader, firstStart bool, log *slog.Logger) error {
	log = log.With("script", name)
	var commands []*admin.Command
	var lines []int
	for script := newScanner(in); ; {
		s, err := script.next()
		if errors.Is(err, io.EOF) || s.isEnd() {
			break
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if s.text == "" {
			continue
		}
		line := s.pieces[0].line
		s.text = strings.ReplaceAll(s.text, "+QMNAME+", a.QMgrName())
		switch command, fault := s.parse(); {
		case fault != nil && admin.TouchesSecurity(fault.words):
			return fmt.Errorf("%s, line %d, column %d: %s; this is a security setting, so the queue manager will not start without it: mend or remove the command",
				name, fault.line, fault.column, object.DetailOf(fault.err))
		case fault != nil:
			logFailure(log, line, fault.response())
		case command.Destroys() && !firstStart:
			log.Info(command.String()+" is skipped: it runs only when the queue manager is created", "line", line)
		case a.LiftsHold(command):
			log.Warn(command.String()+" is skipped: the channel was stopped by a restore or salvage", "channel", command.Name, "line", line,
				"action", "Check its transmission queue, then run START CHANNEL yourself.")
		default:
			commands, lines = append(commands, command), append(lines, line)
		}
	}
	for i, result := range a.Do(commands...) {
		if result.Err == nil {
			continue
		}
		if setting := a.Unguarded(commands[i]); setting != nil {
			return fmt.Errorf("%s, line %d: %s; that leaves its security setting %s unset, so the queue manager will not start: mend or remove the command",
				name, lines[i], object.DetailOf(result.Err), setting)
		}
		logFailure(log, lines[i], failure(result.Err))
	}
	return nil
}

// logFailure leaves out the command's text, which may hold a password.
func logFailure(log *slog.Logger, line int, r Response) {
	id, text, _ := strings.Cut(strings.TrimSpace(r.Text), ": ")
	log.Warn(text, "id", id, "line", line)
}
