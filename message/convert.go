package message

import (
	"errors"
	"fmt"
)

// ErrNoFormat reports data whose Format does not say how to convert it.
var ErrNoFormat = errors.New("only text can be converted")

// Convert rewrites the data in another form: the text, and any RFH2 and
// dead-letter headers before it. Data that is empty or in that form already
// needs nothing. On ErrNoFormat or ErrNotConverted, p is unchanged.
func (p *Presented) Convert(to Form) error {
	if p.Len() == 0 {
		return nil
	}
	if to.CCSID == queueManagerCCSID {
		to.CCSID = UTF8
	}
	var header []byte
	content, rest := p.Content(), p.Data()
	for content.Format == FormatRFH2 || content.Format == FormatDeadLetter {
		var err error
		if header, content, rest, err = convertHeader(header, content, rest, to); err != nil {
			return fmt.Errorf("%w: %w", ErrNotConverted, err)
		}
	}
	switch {
	case len(rest) == 0 || content.Form == to:
	case content.Format != FormatString:
		return fmt.Errorf("%w, and the format is %q", ErrNoFormat, content.Format)
	default:
		var err error
		if rest, err = ConvertText(rest, content.Form, to); err != nil {
			return err
		}
	}
	p.Encoding, p.CCSID, p.Header, p.Body = to.Encoding, to.CCSID, header, rest
	return nil
}

// convertHeader appends the header at the start of data, in the new form and
// announcing the new form.
func convertHeader(dst []byte, c Content, data []byte, to Form) (_ []byte, next Content, rest []byte, err error) {
	if c.Format == FormatDeadLetter {
		h, next, err := parseDeadLetter(data, c)
		if err != nil {
			return nil, next, nil, err
		}
		return h.append(dst, to, Content{to, next.Format}), next, data[deadLetterLen:], nil
	}
	h, rest, err := ParseRFH2(data, c.Form)
	next, h.Next.Form = h.Next, to
	return h.Append(dst, to), next, rest, err
}
