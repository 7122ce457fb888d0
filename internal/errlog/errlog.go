// Package errlog writes a queue manager's error log, AMQERR01.LOG, in the layout
// that MQ operators' scripts expect.
//
// It is a [slog.Handler]. A record is written if it has an "id" attribute, such
// as AMQ9526E, or is at least a warning. The attributes "explanation" and
// "action" fill the paragraphs of those names. Other integer attributes become
// ArithInsert1, 2 and so on, and the rest CommentInsert1, 2 and so on.
package errlog

import (
	"context"
	"log/slog"
	"os"
	"os/user"
	"slices"
	"strconv"
)

// DefaultFileSize is the size at which the log rolls unless told otherwise.
const DefaultFileSize = 32 << 20

// Config describes one error log.
type Config struct {
	Dir      string // created if missing
	QMgr     string
	Version  string
	FileSize int64 // zero means DefaultFileSize
}

// Handler writes records to an error log. It is safe for concurrent use.
type Handler struct {
	file   *rollingFile
	origin origin
	group  string // prefix of attribute names, with its final dot
	attrs  []slog.Attr
}

// Open opens the log for appending.
func Open(cfg Config) (*Handler, error) {
	if cfg.FileSize == 0 {
		cfg.FileSize = DefaultFileSize
	}
	file, err := openRolling(cfg.Dir, cfg.FileSize)
	if err != nil {
		return nil, err
	}
	from := origin{pid: os.Getpid(), user: strconv.Itoa(os.Getuid()), version: cfg.Version, qmgr: cfg.QMgr}
	from.host, _ = os.Hostname() // a log without it is still worth writing
	if u, err := user.Current(); err == nil {
		from.user = u.Username
	}
	return &Handler{file: file, origin: from}, nil
}

// Close closes the file, for this handler and those derived from it.
func (h *Handler) Close() error { return h.file.close() }

// Enabled implements [slog.Handler].
func (h *Handler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

// WithAttrs implements [slog.Handler].
func (h *Handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	derived := *h
	derived.attrs = slices.Clip(h.attrs)
	for _, a := range attrs {
		derived.attrs = flatten(derived.attrs, h.group, a)
	}
	return &derived
}

// WithGroup implements [slog.Handler].
func (h *Handler) WithGroup(name string) slog.Handler {
	derived := *h
	derived.group = nest(h.group, name)
	return &derived
}

// Handle implements [slog.Handler].
func (h *Handler) Handle(_ context.Context, r slog.Record) error {
	// The record's own attributes come first, so that their insert numbers do
	// not depend on which logger was used.
	var attrs []slog.Attr
	for a := range r.Attrs {
		attrs = flatten(attrs, h.group, a)
	}
	e := newEntry(r, append(attrs, h.attrs...))
	if e.id == "" {
		return nil
	}
	return h.file.write(e.format(h.origin))
}

func flatten(into []slog.Attr, group string, a slog.Attr) []slog.Attr {
	value := a.Value.Resolve()
	if value.Kind() != slog.KindGroup {
		return append(into, slog.Attr{Key: group + a.Key, Value: value})
	}
	for _, member := range value.Group() {
		into = flatten(into, nest(group, a.Key), member)
	}
	return into
}

func nest(group, name string) string {
	if name == "" {
		return group
	}
	return group + name + "."
}
