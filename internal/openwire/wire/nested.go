package wire

import (
	"errors"
	"fmt"
	"math"
)

// Bounds on one frame, so that a few bytes cannot cost much stack or memory.
const (
	maxDepth = 8
	// MaxElements is the most elements that all of a frame's arrays can hold.
	MaxElements = math.MaxInt16
)

// field is the type of a field that holds a structure, or nil.
type field interface {
	comparable
	Structure
}

func nested[F field](c *coder, p *F) {
	var absent F
	if !c.flag(*p != absent) {
		return
	}
	if c.decoding {
		assign(c, p, c.readNested())
		return
	}
	c.data = append(c.data, byte((*p).Type()))
	c.nestedFields(*p)
}

// assign stores a decoded structure, if it is of a type that the field can hold.
func assign[F field](c *coder, p *F, s Structure) {
	if s == nil {
		return
	}
	var ok bool
	if *p, ok = s.(F); !ok {
		c.fail(fmt.Errorf("a structure of type %d is in a field that cannot hold it", s.Type()))
	}
}

func (c *coder) readNested() Structure {
	var kind uint8
	c.uint8(&kind)
	s := newStructure(Type(kind))
	switch {
	case s == nil:
		c.fail(unknownType(Type(kind)))
	case c.depth == maxDepth:
		c.fail(fmt.Errorf("structures are nested more than %d deep", maxDepth))
	default:
		c.nestedFields(s)
		return s
	}
	return nil
}

func (c *coder) nestedFields(s Structure) {
	kind := s.Type()
	if c.Tight && (kind.isMessage() || kind == TypeWireFormatInfo) && c.flag(false) {
		c.fail(errors.New("a frame is embedded in another, which no client does"))
	}
	c.depth++
	s.fields(c)
	c.depth--
}

func unknownType(t Type) error { return fmt.Errorf("structure type %d is unknown", t) }

func array[F field](c *coder, p *[]F) {
	if !c.flag(*p != nil) {
		return
	}
	length := len(*p)
	if c.decoding {
		*p = []F{}
		length = int(c.word16(0))
	} else {
		c.word16(uint16(length))
	}
	if c.elements += length; c.elements > MaxElements {
		c.fail(fmt.Errorf("the frame's arrays have more than %d elements", MaxElements))
	}
	for i := 0; i < length && c.err == nil; i++ {
		if c.decoding {
			var element F
			*p = append(*p, element)
		}
		nested(c, &(*p)[i])
	}
}
