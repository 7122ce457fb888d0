package message

import "strings"

const (
	queueScheme = "queue://"
	topicScheme = "topic://"
)

// ParseDestination reads a destination URI: queue://QMGR/NAME, queue:///NAME,
// queue://NAME or topic://STRING, each with optional "?name=value&...". Anything
// else is the name of a queue. A topic has no host part, so topic:///A names
// the topic "/A".
func ParseDestination(uri string) Destination {
	if uri == "" {
		return Destination{}
	}
	d := Destination{Kind: Queue}
	d.Name, d.Options = cutOptions(uri)
	if name, ok := strings.CutPrefix(d.Name, topicScheme); ok {
		d.Kind, d.Name = Topic, name
	} else if path, ok := strings.CutPrefix(d.Name, queueScheme); ok {
		if d.QMgr, d.Name, ok = strings.Cut(path, "/"); !ok {
			d.QMgr, d.Name = "", path
		}
	}
	return d
}

// cutOptions tells options from a question mark that is a topic's wildcard.
func cutOptions(uri string) (name, options string) {
	if i := strings.LastIndexByte(uri, '?'); i >= 0 && strings.Contains(uri[i:], "=") {
		return uri[:i], uri[i+1:]
	}
	return uri, ""
}

// IsQueue reports whether d is a queue, lasting or temporary.
func (d Destination) IsQueue() bool { return d.Kind == Queue || d.Kind == TemporaryQueue }

// IsTopic reports whether d is a topic, lasting or temporary.
func (d Destination) IsTopic() bool { return d.Kind == Topic || d.Kind == TemporaryTopic }

// URI returns the destination as ParseDestination reads it. A URI does not say
// whether its destination is temporary.
func (d Destination) URI() string {
	parts := d.uriParts()
	return strings.Join(parts[:], "")
}

func (d Destination) uriParts() (parts [6]string) {
	switch {
	case d.IsQueue():
		parts = [6]string{queueScheme, d.QMgr, "/", d.Name}
	case d.IsTopic():
		parts = [6]string{topicScheme, d.Name}
	}
	if d.Options != "" {
		parts[4], parts[5] = "?", d.Options
	}
	return parts
}

// Option returns the value of a URI option, such as "targetClient".
func (d Destination) Option(name string) (value string, ok bool) {
	for option := range strings.SplitSeq(d.Options, "&") {
		if key, value, _ := strings.Cut(option, "="); key == name {
			return value, true
		}
	}
	return "", false
}
