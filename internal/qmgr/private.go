package qmgr

import (
	"regexp"
	"strings"
)

// TemporaryTopicPrefix begins the name of each temporary topic of an OpenWire client.
const TemporaryTopicPrefix = "ID:"

// IBM's client names a temporary topic by itself and tells nobody, so only the name's shape marks one.
const ibmTemporaryPrefix = "TEMP/"

var ibmTemporary = regexp.MustCompile(`^TEMP/([^/]+/)?[0-9a-f]{32}$`)

func isTemporaryTopic(topicString string) bool {
	return strings.HasPrefix(topicString, TemporaryTopicPrefix) ||
		strings.HasPrefix(topicString, ibmTemporaryPrefix) && ibmTemporary.MatchString(topicString)
}

// overhears reports whether a wildcard has matched a temporary topic. In MQ's
// schemes, the rest of TEMP/ is a topic like any other.
func (in *interest) overhears(topicString string) bool {
	return in.pattern.IsWild() && (isTemporaryTopic(topicString) || in.dotted && strings.HasPrefix(topicString, ibmTemporaryPrefix))
}

// checkPrivacy keeps a temporary topic for its maker. Where the front end cannot
// tell who that is, it is the user who subscribed first. The caller holds mu.
func (c *Conn) checkPrivacy(topicString string, own bool) error {
	if !isTemporaryTopic(topicString) {
		return nil
	}
	foreign := !own && strings.HasPrefix(topicString, TemporaryTopicPrefix)
	for _, s := range c.manager.subscriptions.AppendMatches(nil, topicString) {
		in := s.interest
		foreign = foreign || !in.pattern.IsWild() && in.user != "" && in.user != c.identity.User
	}
	if foreign {
		return deny(idNoAuthority, "Subscribe from the connection that made the topic",
			"user %s may only publish on %q, a temporary topic of another connection", c.identity.User, topicString)
	}
	return nil
}
