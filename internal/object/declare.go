package object

// This file is the small language in which the table is written. A row starts
// with the kind of value and ends with the level of support.

// unlimited is what MQ uses for a number with no practical limit.
const unlimited = 999_999_999

func declare(kind Kind, name string, number int32, on typeSet) *Attr {
	a := &Attr{Name: name, Kind: kind, Min: 1, key: number, types: on}
	for t := range a.numbers {
		a.numbers[t] = number
	}
	declared = append(declared, a)
	return a
}

func integer(name string, number int32, on typeSet, lowest, highest, initial int) *Attr {
	a := declare(IntKind, name, number, on)
	a.Min, a.Max = lowest, highest
	return a.initially(anyObject, Value{Int: initial})
}

// choice declares an enumeration whose default is its first word.
func choice(name string, number int32, on typeSet, words ...Word) *Attr {
	return declare(IntKind, name, number, on).or(words...).initially(anyObject, Value{Int: words[0].Value})
}

// choices declares a list of words whose default is the first alone.
func choices(name string, number int32, on typeSet, words ...Word) *Attr {
	return declare(IntsKind, name, number, on).or(words...).initially(anyObject, Value{Ints: []int{words[0].Value}})
}

func flag(name string, number int32, on typeSet, initial int) *Attr {
	return choice(name, number, on, word("NO"+name, No), word(name, Yes)).initially(anyObject, Value{Int: initial}).bare()
}

func text(name string, number int32, on typeSet, length int) *Attr {
	return declare(TextKind, name, number, on).ofLength(length)
}

func list(name string, number int32, on typeSet, length int) *Attr {
	return declare(ListKind, name, number, on).ofLength(length)
}

func binary24(name string, number int32, on typeSet) *Attr {
	return declare(BytesKind, name, number, on).ofLength(24)
}

func word(name string, value int) Word        { return Word{Name: name, Value: value} }
func refusedWord(name string, value int) Word { return Word{Name: name, Value: value, Refused: true} }

func (w Word) only(on typeSet) Word {
	w.types = on
	return w
}

func (a *Attr) ofLength(length int) *Attr {
	a.Length = length
	return a
}

func (a *Attr) or(words ...Word) *Attr {
	a.words = append(a.words, words...)
	return a
}

func (a *Attr) initially(on typeSet, v Value) *Attr {
	for t := range typeLimit {
		if on.has(t) {
			a.defaults[t] = v
		}
	}
	return a
}

func (a *Attr) numbered(on typeSet, number int32) *Attr {
	for t := range typeLimit {
		if on.has(t) {
			a.numbers[t] = number
		}
	}
	return a
}

func (a *Attr) alsoCalled(synonym string) *Attr {
	a.Synonym = synonym
	return a
}

func (a *Attr) bare() *Attr {
	a.Flag = true
	return a
}

func (a *Attr) secret() *Attr {
	a.Secret = true
	return a.security()
}

func (a *Attr) security() *Attr {
	a.Security = true
	return a
}

func (a *Attr) own() *Attr {
	a.Own = true
	return a
}

func (a *Attr) described(support Support, doc string) *Attr {
	a.Support, a.Doc = support, doc
	return a
}

func (a *Attr) acts(doc string) *Attr     { return a.described(Acts, doc) }
func (a *Attr) stored(doc string) *Attr   { return a.described(Stored, doc) }
func (a *Attr) refused(doc string) *Attr  { return a.described(Refused, doc) }
func (a *Attr) readOnly(doc string) *Attr { return a.described(ReadOnly, doc) }
func (a *Attr) status(doc string) *Attr   { return a.described(Status, doc) }

// Words that many rows share.
var (
	no       = word("NO", No)
	yes      = word("YES", Yes)
	disabled = word("DISABLED", Disabled)
	enabled  = word("ENABLED", Enabled)
	off      = word("OFF", 0)
	asQMgr   = word("QMGR", -3)
	levels   = []Word{off, word("LOW", 17), word("MEDIUM", 33), word("HIGH", 65)}
)

// event declares a switch for event messages, which Waybill does not send.
func event(name string, number int32, on typeSet, subject string, more ...Word) *Attr {
	return choice(name, number, on, disabled, enabled).or(more...).stored("Events for " + subject)
}

// collection declares a switch for gathering data, which an object may leave
// to the queue manager.
func collection(name string, number int32, on typeSet, doc string, words ...Word) *Attr {
	return choice(name, number, on, words...).or(asQMgr.only(on), word("NONE", -1).only(onQMgr)).
		initially(on, Value{Int: asQMgr.Value}).alsoOn(onQMgr).stored(doc)
}

func (a *Attr) alsoOn(on typeSet) *Attr {
	a.types |= on
	return a
}
