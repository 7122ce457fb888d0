// Package auth holds who may get in and what they may do: users, tokens,
// channel rules and authority records. It knows no queue manager and no socket.
package auth

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Names with a meaning of their own.
const (
	// Administrators is the group whose members may do anything. It is also a
	// user, which local tools run as.
	Administrators = "mqm"
	// App is the user that anonymous clients run as. Members of the group of
	// that name share its rights.
	App = "app"
)

// Policy is all the users and rules. Once it is shared it must not change:
// change a Draft of it instead.
type Policy struct {
	users   table[User]
	tokens  table[Token]
	rules   table[Rule]
	records table[Record]
}

// Draft is a policy being changed.
type Draft struct {
	*Policy
	save SaveFunc
}

// SaveFunc stores a row, or deletes it if value is nil.
type SaveFunc func(key string, value []byte)

// Load rebuilds a policy from the rows that its drafts saved.
func Load(rows iter.Seq2[string, []byte]) (*Policy, error) {
	p := &Policy{table[User]{}, table[Token]{}, table[Rule]{}, table[Record]{}}
	loaders := map[string]func([]byte) error{
		User{}.kind(): p.users.load, Token{}.kind(): p.tokens.load, Rule{}.kind(): p.rules.load, Record{}.kind(): p.records.load,
	}
	for key, value := range rows {
		kind, _, _ := strings.Cut(key, separator)
		load := loaders[kind]
		if load == nil {
			return nil, fmt.Errorf("the store holds a security setting of the unknown kind %q", kind)
		}
		if err := load(value); err != nil {
			return nil, fmt.Errorf("load a stored %s: %w", kind, err)
		}
	}
	return p, nil
}

// Draft returns a copy to change, which passes each change to save.
func (p *Policy) Draft(save SaveFunc) *Draft {
	return &Draft{&Policy{maps.Clone(p.users), maps.Clone(p.tokens), maps.Clone(p.rules), maps.Clone(p.records)}, save}
}

// separator joins the parts of a key. No name may contain it.
const separator = "\x00"

func joinKey(parts ...string) string { return strings.Join(parts, separator) }

// row is something that a policy holds. It is stored as JSON, so the names of
// its fields are part of the store's format.
type row interface {
	kind() string
	key() string
}

type table[T row] map[string]T

func (t table[T]) load(value []byte) error {
	var item T
	err := json.Unmarshal(value, &item)
	t[item.key()] = item
	return err
}

func (t table[T]) put(item T, save SaveFunc) {
	value, _ := json.Marshal(item) // no row has a field that can fail
	t[item.key()] = item
	save(joinKey(item.kind(), item.key()), value)
}

func (t table[T]) remove(item T, save SaveFunc) {
	delete(t, item.key())
	save(joinKey(item.kind(), item.key()), nil)
}

func (t table[T]) sorted() []T {
	return slices.SortedFunc(maps.Values(t), func(a, b T) int { return strings.Compare(a.key(), b.key()) })
}

// Quote returns texts as MQSC strings, separated by commas.
func Quote(texts ...string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strings.Join(quoted, ",")
}
