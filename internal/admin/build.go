package admin

import (
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// Word is a keyword of a command in upper case, with the items that follow it
// in parentheses. Items is nil for a bare keyword.
type Word struct {
	Keyword string
	Items   []string
}

// BuildError says which word of a command is at fault.
type BuildError struct {
	Index int   // of the word; len(words) if something is missing at the end
	Err   error // has reason FunctionNotSupported if the command is valid but refused
}

func (e *BuildError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e *BuildError) Unwrap() error { return e.Err }

// Build makes a command from its words: the verb, the noun with the name as
// its item, then the parameters in any order. Every error is a *BuildError.
func Build(words []Word) (*Command, error) {
	b := builder{words: words}
	if err := b.build(); err != nil {
		return nil, &BuildError{Index: b.at, Err: err}
	}
	return b.command, nil
}

// Keywords returns the words that may follow the given start of a command.
func Keywords(words []Word) []string {
	if len(words) == 0 {
		return verbs()
	}
	b := builder{words: words}
	if len(words) == 1 {
		return nouns(canonical(words[0].Keyword))
	}
	if b.findSpec() != nil {
		return nil
	}
	_ = b.findType() // without a type, the words of every type are offered
	return b.keywords()
}

type builder struct {
	words    []Word
	at       int // the word being read
	command  *Command
	settable []*object.Attr
}

func (b *builder) build() error {
	for _, step := range []func() error{b.findSpec, b.findType, b.findRefusal, b.readName} {
		if err := step(); err != nil {
			return err
		}
	}
	for b.at = 2; b.at < len(b.words); b.at++ {
		if err := b.readParameter(b.words[b.at]); err != nil {
			return err
		}
	}
	return b.command.Check()
}

func (b *builder) findSpec() error {
	if len(b.words) == 0 {
		return syntaxError("the command is empty")
	}
	verb := canonical(b.words[0].Keyword)
	if !isVerb(verb) || b.words[0].Items != nil {
		return unknownWord(b.words[0].Keyword, "a command", verbs())
	}
	if b.at = 1; len(b.words) == 1 {
		return syntaxError("%s needs one of %s", verb, strings.Join(nouns(verb), ", "))
	}
	noun := canonical(b.words[1].Keyword)
	queueType, isQueueType := queueNouns[noun]
	if isQueueType {
		noun = queueNoun
	}
	spec := Find(verb, noun)
	if spec == nil || isQueueType && !slices.Contains(spec.Types, queueType) {
		return unknownWord(b.words[1].Keyword, "something that "+verb+" acts on", nouns(verb))
	}
	b.command = spec.New()
	if isQueueType {
		b.command.Type = queueType
	}
	return spec.Refusal()
}

// findType reads TYPE or CHLTYPE first, since it decides what else is valid.
func (b *builder) findType() error {
	c, a := b.command, b.command.Spec.TypeAttr()
	for b.at = 2; b.at < len(b.words); b.at++ {
		w := b.words[b.at]
		if !b.givesType(w) || strings.EqualFold(w.Items[0], "ALL") {
			continue
		}
		v, err := parse(a, w.Items)
		if err == nil {
			err = c.SelectType(v.Int)
		}
		if err != nil {
			return err
		}
	}
	return c.CheckType()
}

func (b *builder) givesType(w Word) bool {
	a := b.command.Spec.TypeAttr()
	return a != nil && len(w.Items) > 0 && (isCalled(a, w.Keyword) || w.Keyword == "TYPE")
}

// findRefusal looks for an unsupported variety of the object, such as
// AUTHTYPE(IDPWLDAP), so that its own attributes are not taken for mistakes.
func (b *builder) findRefusal() error {
	b.settable = b.command.Settable()
	for b.at = 2; b.at < len(b.words); b.at++ {
		w := b.words[b.at]
		a := called(b.settable, w.Keyword)
		if a != object.AuthType && a != object.Transport {
			continue
		}
		if v, err := a.Parse(w.Items...); err == nil {
			if err := a.Check(0, v); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) readName() error {
	b.at = 1
	switch items := b.words[1].Items; len(items) {
	case 0:
		return nil
	case 1:
		return b.command.SetName(items[0])
	default:
		return syntaxError("%s takes one name; put quotes round a name with blanks or commas", b.command)
	}
}

func (b *builder) readParameter(w Word) error {
	c := b.command
	switch {
	case b.givesType(w):
		return nil
	case w.Items == nil:
		return b.readBareWord(w.Keyword)
	case w.Keyword == "WHERE" && c.Spec.view != nil:
		return b.readFilter(w.Items)
	}
	a := called(b.settable, w.Keyword)
	if a == nil {
		return b.misplaced(w.Keyword)
	}
	v, err := parse(a, w.Items)
	if err != nil {
		return err
	}
	return c.Set(a, v)
}

func (b *builder) readBareWord(keyword string) error {
	c := b.command
	for _, a := range b.settable {
		if a.Flag && slices.Contains(wordNames(a), keyword) {
			v, _ := a.Parse(keyword) // it is one of the attribute's words
			return c.Set(a, v)
		}
	}
	if a := called(c.Showable(), keyword); a != nil {
		c.Show = append(c.Show, a)
		return nil
	}
	if c.Spec.view != nil && (keyword == "ALL" || slices.Contains(c.Spec.view.groups, keyword)) {
		c.All = true
		return nil
	}
	if called(b.settable, keyword) != nil {
		return syntaxError("%s needs a value in parentheses", keyword)
	}
	return b.misplaced(keyword)
}

func (b *builder) readFilter(items []string) (err error) {
	c := b.command
	if len(items) != 3 || c.Where != nil {
		return syntaxError("WHERE takes one condition: an attribute, an operator and a value")
	}
	keyword, operand := strings.ToUpper(items[0]), items[2]
	a := called(c.Showable(), keyword)
	if a == nil {
		return unknownWord(keyword, "an attribute that "+c.String()+" shows", attrNames(c.Showable()))
	}
	operator, ok := operators[strings.ToUpper(items[1])]
	if !ok {
		return syntaxError("%s is not an operator; use one of %s", items[1], strings.Join(slices.Sorted(maps.Keys(operators)), ", "))
	}
	if a == object.Uncommitted && strings.EqualFold(operand, "YES") {
		// It is a count, so YES is anything but NO.
		operator, operand = operator^(less|equal|greater), "NO"
	}
	v, err := parse(a, []string{operand})
	if err != nil {
		return err
	}
	if len(v.Ints) > 0 {
		v.Int = v.Ints[0]
	}
	v.Text += strings.Join(v.List, "")
	c.Where, err = NewFilter(a, operator, v)
	return err
}

// misplaced explains a keyword that the command does not take in that form.
func (b *builder) misplaced(keyword string) error {
	c := b.command
	switch {
	case called(c.Showable(), keyword) != nil:
		return syntaxError("%s takes no value here; to select by it, write WHERE(%s EQ value)", keyword, keyword)
	case c.Spec.sets && c.Type.AttrByName(keyword) != nil:
		return syntaxError("%s is set by the queue manager, not by a command", keyword)
	case c.Type.IsChannel():
		return unknownWord(keyword, "a keyword of "+c.String()+" with CHLTYPE("+c.Type.String()+")", b.keywords())
	default:
		return unknownWord(keyword, "a keyword of "+c.String(), b.keywords())
	}
}

func (b *builder) keywords() []string {
	c := b.command
	names := attrNames(c.Showable())
	for _, a := range c.Settable() {
		if a.Flag {
			names = append(names, wordNames(a)...)
		} else {
			names = append(names, a.Name)
		}
	}
	if a := c.Spec.TypeAttr(); a != nil && c.Type == 0 {
		names = append(names, a.Name)
	}
	if c.Spec.view != nil {
		names = append(append(names, "ALL", "WHERE"), c.Spec.view.groups...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// TouchesSecurity reports whether the words of a command that could not be
// built hold a security setting, even a misspelt one.
func TouchesSecurity(words []Word) bool {
	b := builder{words: words}
	if _ = b.findSpec(); b.command == nil {
		return slices.ContainsFunc(words, func(w Word) bool { return nearest(w.Keyword, securityNouns) != "" })
	}
	c := b.command
	// A type that Waybill lacks has no objects to leave unguarded.
	if !c.Spec.sets || object.ReasonOf(b.findType()) == object.FunctionNotSupported {
		return c.Spec.security
	}
	attrs := c.typeAttrs()
	return c.Spec.security || slices.ContainsFunc(words[2:], func(w Word) bool {
		a := called(attrs, nearest(w.Keyword, attrNames(attrs)))
		return a != nil && a.Security
	})
}
