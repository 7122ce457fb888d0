package auth

import (
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// Rights is a set of things that one may do to an object. The values are stored.
type Rights uint32

// The rights, in the order of rightNames.
const (
	AltUser Rights = 1 << iota
	Browse
	Change
	Clear
	Connect
	Create
	Delete
	Display
	Get
	Inquire
	Put
	PassAll
	PassID
	Set
	SetAll
	SetID
	Control
	ControlExtended
	Publish
	Subscribe
	Resume
	System

	// AllCalls is what programs can use, and AllCommands what commands can.
	AllCalls    = AltUser | Browse | Connect | Get | Inquire | Put | PassAll | PassID | Set | SetAll | SetID | Publish | Subscribe | Resume
	AllCommands = Change | Clear | Delete | Display | Control | ControlExtended
	// Everything is what an administrator has.
	Everything = AllCalls | AllCommands | System | Create
)

var rightNames = strings.Fields("ALTUSR BROWSE CHG CLR CONNECT CRT DLT DSP GET INQ PUT PASSALL PASSID SET SETALL SETID CTRL CTRLX PUB SUB RESUME SYSTEM")

var rightSets = map[string]Rights{"NONE": 0, "ALLMQI": AllCalls, "ALLADM": AllCommands, "ALL": Everything &^ Create}

// ParseRights reads the words of AUTHADD and AUTHRMV, in either case.
func ParseRights(words ...string) (rights Rights, err error) {
	for _, word := range words {
		word = strings.ToUpper(word)
		set, isSet := rightSets[word]
		if i := slices.Index(rightNames, word); i >= 0 {
			set = 1 << i
		} else if !isSet {
			return 0, object.Errorf(object.AttrValueError, "%s is not a right; use %s",
				word, strings.Join(append(slices.Sorted(maps.Keys(rightSets)), rightNames...), ", "))
		}
		rights |= set
	}
	return rights, nil
}

// Names returns the MQSC word of each right, or NONE.
func (r Rights) Names() (names []string) {
	if r == 0 {
		return []string{"NONE"}
	}
	for i, name := range rightNames {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (r Rights) String() string { return strings.Join(r.Names(), ",") }

// Class is the kind of object that a record covers: its OBJTYPE.
type Class string

// The classes that the queue manager asks about.
const (
	QMgr       Class = "QMGR"
	Queue      Class = "QUEUE"
	Topic      Class = "TOPIC"
	RemoteQMgr Class = "RQMNAME"
	Channel    Class = "CHANNEL"
	Listener   Class = "LISTENER"
)

// classRights holds the rights that have a meaning for each class.
var classRights = func() map[Class]Rights {
	const defined = Change | Create | Delete | Display
	const context = PassAll | PassID | SetAll | SetID
	return map[Class]Rights{
		QMgr:       defined | AltUser | Connect | Inquire | Set | SetAll | SetID | Control | System,
		Queue:      defined | context | Browse | Clear | Get | Inquire | Put | Set,
		Topic:      defined | context | Clear | Control | Publish | Subscribe | Resume,
		RemoteQMgr: defined | context | Put,
		Channel:    defined | Control | ControlExtended,
		Listener:   defined | Control,
		"SERVICE":  defined | Control,
		"CLNTCONN": defined,
		"COMMINFO": defined,
		"AUTHINFO": defined | Inquire,
		"NAMELIST": defined | Inquire,
		"PROCESS":  defined | Inquire | Set,
	}
}()

// Rights returns those that have a meaning for the class.
func (c Class) Rights() Rights { return classRights[c] }

// ParseClass reads an OBJTYPE.
func ParseClass(word string) (Class, error) {
	class := Class(strings.ToUpper(word))
	if classRights[class] == 0 {
		return "", object.Errorf(object.AttrValueError, "OBJTYPE takes one of %v, not %q", slices.Sorted(maps.Keys(classRights)), word)
	}
	return class, nil
}

// ClassOf returns the class of a type of object. That of a subscription has no records.
func ClassOf(t object.Type) Class {
	switch t.Namespace() {
	case object.Queues:
		return Queue
	case object.Channels:
		return Channel
	default:
		return Class(t.String())
	}
}
