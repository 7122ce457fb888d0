package qmgr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
)

// governors returns the names of the topic objects whose rights cover a topic
// string, nearest first. Besides the levels above it, an object whose string
// ends with a dot covers the dotted names that start so.
func governors(objects map[string]*managed, topicString string) (names []string) {
	for key := topicKey(topicString); key != ""; {
		if o := objects[key]; o != nil {
			names = append(names, o.definition().Name)
		}
		i := strings.LastIndexAny(strings.TrimSuffix(key, "."), "/.")
		if i >= 0 && key[i] == '.' {
			i++
		}
		key = key[:max(i, 0)]
	}
	return append(names, object.BaseTopic)
}

func (m *Manager) topicNames(topicString string) []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return governors(m.topicObjects, topicString)
}

func (r rightsOf) needTopic(wanted auth.Rights, objects map[string]*managed, topicString string) error {
	_, err := r.need(wanted, auth.Topic, governors(objects, topicString)...)
	if d, denied := errors.AsType[*denial](err); denied {
		d.problem += fmt.Sprintf(", which covers the topic string %q", topicString)
	}
	return err
}

// checkTopic is called with mu held.
func (c *Conn) checkTopic(topicString string, wanted auth.Rights) error {
	return c.rights().needTopic(wanted, c.manager.topicObjects, topicString)
}

// checkVirtual decides whether the client may read what a virtual topic puts on
// the queue, which has no subscriber whose rights could filter it. The caller holds mu.
func (c *Conn) checkVirtual(queue string) error {
	topicString, isVirtual := virtualTopic(queue)
	if !isVirtual {
		return nil
	}
	if wildcard := strings.IndexAny(topicString, "*>"); wildcard >= 0 {
		stem := strings.TrimSuffix(topicString[:wildcard], ".")
		for covered := range c.manager.topicObjects {
			if !strings.HasPrefix(covered, stem) {
				continue
			}
			if err := c.checkTopic(covered, auth.Subscribe); err != nil {
				return err
			}
		}
	}
	return c.checkTopic(topicString, auth.Subscribe)
}

// checkSubscriber decides whether a publication may reach a subscription, so
// that a wildcard gives no more than its owner could ask for by name. The caller holds mu.
func (m *Manager) checkSubscriber(in *interest, topicString string) error {
	if in.user == "" {
		return nil
	}
	if err := (rightsOf{m.Policy(), in.user}).needTopic(auth.Subscribe, m.topicObjects, topicString); err != nil || !in.provided {
		return err
	}
	return m.checkProvided(in)
}

// checkProvided decides whether a subscription's user may still put on the queue
// that it chose. A dynamic one needs no record of its maker. The caller holds mu.
func (m *Manager) checkProvided(in *interest) error {
	r, err := m.resolve(in.queue, "")
	if err != nil || r.queue == nil || len(r.via) == 0 && r.queue.definition().Int(object.DefinitionType) != object.Predefined {
		return nil //nolint:nilerr // a queue that has gone fails the delivery, and is no refusal
	}
	subscriber := Conn{manager: m, identity: Identity{User: in.user}}
	return subscriber.checkRoute(&r, Output)
}

// refusePublication is checkSubscriber for a caller that does not hold mu.
func (m *Manager) refusePublication(in *interest, topicString string) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.checkSubscriber(in, topicString)
}

// explainWithheld logs the subscriptions that miss a topic which they named. For
// a wildcard, passing over a forbidden topic is no refusal.
func (m *Manager) explainWithheld(subscriptions []*interest, topicString string) {
	for _, in := range subscriptions {
		if d, denied := errors.AsType[*denial](m.refusePublication(in, topicString)); denied && !in.pattern.IsWild() {
			d.problem += ", so its subscription gets no publications"
			m.logRefusal(&Client{}, in.user, d)
		}
	}
}

// checkOwner decides whether the client may join, replace or delete a
// subscription, which may be nil. The caller holds mu.
func (c *Conn) checkOwner(subscription *managed) error {
	if subscription == nil || c.identity.Administrator {
		return nil
	}
	def := subscription.definition()
	if def.Text(object.SubUser) == c.identity.User {
		return nil
	}
	remedy := fmt.Sprintf("ALTER SUB(%s) SUBUSER(%s)", auth.Quote(def.Name), auth.Quote(c.identity.User))
	return deny(idNoAuthority, remedy, "subscription %s does not belong to user %s", def.Name, c.identity.User)
}

// checkDestination decides whether the client may have publications put on a
// queue that it has open. The caller holds mu.
func (c *Conn) checkDestination(h *Handle) error {
	if h.creator {
		return nil
	}
	return c.checkRoute(&h.route, Output)
}
