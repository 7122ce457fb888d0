package selector

import (
	"strings"
	"unicode/utf8"
)

// The grammar, from the loosest binding to the tightest:
//
//	or        and {OR and}
//	and       not {AND not}
//	not       NOT not | predicate
//	predicate sum [relation sum | IS [NOT] NULL | [NOT] (BETWEEN | IN | LIKE) ...]
//	sum       product {(+ | -) product}
//	product   signed {(* | / | %) signed}
//	signed    (+ | -) signed | literal | name | "(" or ")"
type parser struct {
	source string
	tokens []token // those not yet taken; the endToken is never taken
	depth  int
	passes int    // of the LIKE patterns so far
	err    *Error // the first; after it, the parser sees only the endToken
}

// A term is an expression with what is known of it before any message is seen.
type term struct {
	expr
	class  class
	offset int
}

type class string

const (
	anyClass       class = ""
	conditionClass class = "a condition"
	numberClass    class = "a number"
	stringClass    class = "a string"
	bytesClass     class = "a byte string"
)

var literalClasses = map[kind]class{
	boolean: conditionClass, integer: numberClass, float: numberClass, text: stringClass, byteString: bytesClass,
}

func parse(source string) (expr, *Error) {
	tokens, err := tokenize(source)
	if err != nil {
		return nil, err
	}
	p := parser{source: source, tokens: tokens}
	root := p.or()
	if p.tokens[0].kind != endToken {
		p.expected("an operator")
	}
	condition := p.as(conditionClass, root)
	return condition, p.err
}

func (p *parser) fail(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(p.source, offset, format, args...)
		p.tokens = p.tokens[len(p.tokens)-1:]
	}
}

func (p *parser) expected(what string) {
	if t := p.tokens[0]; t.kind == endToken {
		p.fail(t.offset, "expected %s, but the selector ends", what)
	} else {
		p.fail(t.offset, "expected %s, found %.40q", what, t.text)
	}
}

func (p *parser) accept(symbol string) bool {
	if t := p.tokens[0]; t.kind != symbolToken || t.text != symbol {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(symbol)
	}
}

// as returns the expression of a term that must be of a class.
func (p *parser) as(want class, t term) expr {
	if t.class != anyClass && want != anyClass && t.class != want {
		p.fail(t.offset, "expected %s, found %s", want, t.class)
	}
	return t.expr
}

func (p *parser) nested(rule func() term) term {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.tokens[0].offset, "it is nested more than %d deep", MaxDepth)
	}
	defer func() { p.depth-- }()
	return rule()
}

func (p *parser) or() term  { return p.junction("OR", p.and) }
func (p *parser) and() term { return p.junction("AND", p.not) }

func (p *parser) junction(keyword string, operand func() term) term {
	first := operand()
	var rest []expr
	for p.accept(keyword) {
		rest = append(rest, p.as(conditionClass, operand()))
	}
	if rest == nil {
		return first
	}
	terms := append([]expr{p.as(conditionClass, first)}, rest...)
	return term{&junction{keyword == "OR", terms}, conditionClass, first.offset}
}

func (p *parser) not() term {
	if offset := p.tokens[0].offset; p.accept("NOT") {
		return term{&not{p.as(conditionClass, p.nested(p.not))}, conditionClass, offset}
	}
	return p.predicate()
}

func (p *parser) predicate() term {
	left := p.sum()
	var test expr
	symbol, negated := p.tokens[0].text, false
	if r, ok := relations[symbol]; ok && p.accept(symbol) {
		if !r.needsOrder() && p.accept("NULL") { // ActiveMQ's spelling of IS NULL
			test, negated = &isNull{left.expr}, r == notEqual
		} else {
			test = p.comparison(r, left, p.sum())
		}
	} else if p.accept("IS") {
		test, negated = &isNull{left.expr}, p.accept("NOT")
		p.expect("NULL")
	} else {
		negated = p.accept("NOT")
		switch {
		case p.accept("BETWEEN"):
			test, negated = p.between(left, negated), false
		case p.accept("IN"):
			test = p.in(left)
		case p.accept("LIKE"):
			test = p.like(left)
		case negated:
			p.expected("BETWEEN, IN or LIKE")
		default:
			return left
		}
	}
	if negated {
		test = &not{test}
	}
	return term{test, conditionClass, left.offset}
}

func (p *parser) comparison(r relation, left, right term) expr {
	if r.needsOrder() {
		return &comparison{r, p.as(numberClass, left), p.as(numberClass, right)}
	}
	p.as(left.class, right)
	if _, ok := left.expr.(*literal); ok {
		left, right = right, left
	}
	if constant, ok := right.expr.(*literal); ok {
		switch name := left.expr.(type) {
		case padded:
			constant.value.text = strings.TrimRight(constant.value.text, " ")
		case idName:
			if e := name.equalTo(constant.value); e != nil && r == equal {
				return e
			} else if e != nil {
				return &not{e}
			}
		}
	}
	return &comparison{r, left.expr, right.expr}
}

func (p *parser) between(operand term, negated bool) expr {
	low := p.sum()
	p.expect("AND")
	high := p.sum()
	if negated {
		return &junction{true, []expr{p.comparison(less, operand, low), p.comparison(greater, operand, high)}}
	}
	return &junction{false, []expr{p.comparison(greater|equal, operand, low), p.comparison(less|equal, operand, high)}}
}

func (p *parser) in(operand term) expr {
	set := &in{p.as(stringClass, operand), map[string]bool{}}
	choices := &junction{decider: true}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		member := p.string()
		set.members[member] = true
		choices.terms = append(choices.terms, p.comparison(equal, operand, term{expr: &literal{textValue(member)}}))
	}
	p.expect(")")
	switch operand.expr.(type) {
	case idName, padded: // these have their own equality
		return choices
	default:
		return set
	}
}

func (p *parser) like(operand term) expr {
	offset := p.tokens[0].offset
	pattern, escape := p.string(), ""
	if p.accept("ESCAPE") {
		offset := p.tokens[0].offset
		if escape = p.string(); utf8.RuneCountInString(escape) != 1 {
			p.fail(offset, "the escape must be one character")
		}
	}
	compiled, ok := compileLike(pattern, escape)
	if !ok {
		p.fail(offset, "this pattern ends in its escape character")
	}
	if p.passes += compiled.passes(); p.passes > MaxPasses {
		p.fail(offset, "the patterns search too much: use fewer with two %%, or less text around _ between them")
	}
	return &like{p.as(stringClass, operand), compiled}
}

func (p *parser) string() string {
	t := p.tokens[0]
	if t.value.kind != text {
		p.expected("a string")
		return ""
	}
	p.tokens = p.tokens[1:]
	return t.value.text
}

func (p *parser) sum() term     { return p.arithmetic("+-", p.product) }
func (p *parser) product() term { return p.arithmetic("*/%", p.signed) }

func (p *parser) arithmetic(operators string, operand func() term) term {
	left := operand()
	for {
		symbol := p.tokens[0].text
		if !strings.Contains(operators, symbol) || !p.accept(symbol) {
			return left
		}
		left.expr = &arithmetic{symbol[0], p.as(numberClass, left), p.as(numberClass, operand())}
		left.class = numberClass
	}
}

func (p *parser) signed() term {
	t := p.tokens[0]
	switch {
	case p.accept("+") || p.accept("-"):
		zero := &literal{integerValue(0)}
		return term{&arithmetic{t.text[0], zero, p.as(numberClass, p.nested(p.signed))}, numberClass, t.offset}
	case p.accept("("):
		inner := p.nested(p.or)
		p.expect(")")
		return inner
	case t.kind == literalToken:
		p.tokens = p.tokens[1:]
		return term{&literal{t.value}, literalClasses[t.value.kind], t.offset}
	case t.kind == nameToken:
		p.tokens = p.tokens[1:]
		return term{p.name(t), anyClass, t.offset}
	default:
		p.expected("a name or a value")
		return term{}
	}
}

func (p *parser) name(t token) expr {
	e, upper := resolve(t.text), strings.ToUpper(t.text)
	switch {
	case e == nil:
		p.fail(t.offset, "%.40q is not a field of the message descriptor", t.text)
	case (upper == "XPATH" || upper == "XQUERY") && p.tokens[0].value.kind == text:
		p.fail(t.offset, "%s selectors are not supported", upper)
	case p.accept("("):
		p.fail(t.offset, "functions, such as %.40q, are not supported", t.text)
	}
	return e
}
