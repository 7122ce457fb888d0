package admin

import (
	"github.com/waybillmq/waybill/internal/object"
)

// Naming says what kind of name a command takes.
type Naming uint8

// The kinds of name.
const (
	ExactName    Naming = iota
	GenericName         // a trailing * stands for any ending
	OptionalName        // generic, and left out means all
	Unnamed
)

// Spec describes one command. Its fields must not be changed.
type Spec struct {
	Verb, Noun string
	Naming     Naming
	Types      []object.Type // of the objects that it defines or shows
	Options    []*object.Attr
	Done       string // the message for success, which in a display heads each row
	PCF        PCF
	Missing    string // if Waybill refuses the command, the feature that it lacks

	// A command either edits definitions, sharing a sync with its neighbours,
	// or runs alone. One with a view is a display.
	edit func(*Admin, *batch, *Command) error
	run  func(*Admin, *Command) ([]Row, error)
	view *view
	// check, if set, looks at the parameters together before the command may run.
	check func(*Command) error

	sets     bool // it takes the attributes of its Types
	defines  bool // its name must be fit for a new object
	changes  bool // it changes something although it is a display
	destroys bool // see Command.Destroys
	security bool // it sets who may do what
}

// PCF is a command's number and those of its name and list of attributes to
// show. Each is zero if there is none.
type PCF struct{ Command, Name, Show int32 }

// queueNoun covers every type of queue. QLOCAL and its kin spell it with a TYPE.
const queueNoun = "QUEUE"

// Specs returns every command. The caller must not change the slice.
func Specs() []*Spec { return specs }

// Find returns the command with that verb and noun, spelt in full, or nil.
func Find(verb, noun string) *Spec {
	for _, s := range specs {
		if s.Verb == verb && s.Noun == noun {
			return s
		}
	}
	return nil
}

// Nouns returns the usual MQSC spellings of the command's noun.
func (s *Spec) Nouns() []string {
	if s.Noun != queueNoun {
		return []string{s.Noun}
	}
	var all []string
	if s.Displays() {
		all = append(all, queueNoun)
	}
	for _, t := range s.Types {
		all = append(all, t.String())
	}
	return all
}

// TypeAttr returns the attribute that picks one of Types, or nil if there is no choice.
func (s *Spec) TypeAttr() *object.Attr {
	switch {
	case len(s.Types) < 2:
		return nil
	case s.Noun == queueNoun:
		return object.QueueType
	default:
		return object.ChannelType
	}
}

// Displays reports whether the command's result is rows.
func (s *Spec) Displays() bool { return s.view != nil }

// Changes reports whether the command can change anything.
func (s *Spec) Changes() bool { return s.changes || !s.Displays() && s.Verb != "PING" }

// Refusal returns why Waybill does not run the command, or nil if it does.
func (s *Spec) Refusal() error {
	if s.Missing == "" {
		return nil
	}
	return object.Errorf(object.FunctionNotSupported, "Waybill does not support %s, so %s %s is refused", s.Missing, s.Verb, s.Nouns()[0])
}
