package web

import (
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"
	"time"
)

// maxSessions bounds the sessions of one user. Past it, the oldest ends.
const maxSessions = 1000

// credentials are what a caller offers. A session keeps them in memory and shows
// them to the core with every request, so a change of password, group or rule
// takes effect at once.
type credentials struct {
	user, secret string
	// owner has shown a link that only the queue manager's owner can get.
	owner bool
}

// purpose is what a session's secret is good for.
type purpose uint8

const (
	loggedIn purpose = iota
	// invited is a console link, which can be exchanged once for a login.
	invited
)

var lifetimes = [...]time.Duration{loggedIn: 8 * time.Hour, invited: 5 * time.Minute}

type session struct {
	credentials
	purpose purpose
	expires time.Time
}

// sessionKey is a secret's digest, so that the time of a lookup tells nothing of the secret.
type sessionKey [sha256.Size]byte

func keyOf(secret string) sessionKey { return sha256.Sum256([]byte(secret)) }

// sessions holds the logins of one process. The zero value is ready for use.
type sessions struct {
	mu     sync.Mutex
	byKey  map[sessionKey]session
	byUser map[string][]sessionKey // oldest first; some may have ended
}

// begin returns the secret of a new session, which counts against the user.
func (s *sessions) begin(user string, who credentials, p purpose) (secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey, s.byUser = map[sessionKey]session{}, map[string][]sessionKey{}
	}
	now := time.Now()
	maps.DeleteFunc(s.byKey, func(_ sessionKey, old session) bool { return now.After(old.expires) })
	keys := slices.DeleteFunc(s.byUser[user], func(key sessionKey) bool { return s.byKey[key].expires.IsZero() })
	if len(keys) == maxSessions {
		delete(s.byKey, keys[0])
		keys = keys[1:]
	}
	secret = rand.Text()
	s.byKey[keyOf(secret)] = session{who, p, now.Add(lifetimes[p])}
	s.byUser[user] = append(keys, keyOf(secret))
	return secret
}

// find returns the credentials of a live session. It uses an invitation up.
func (s *sessions) find(secret string, p purpose) (credentials, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.byKey[keyOf(secret)]
	if found.purpose != p || time.Now().After(found.expires) {
		return credentials{}, false
	}
	if p == invited {
		delete(s.byKey, keyOf(secret))
	}
	return found.credentials, true
}

func (s *sessions) end(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byKey, keyOf(secret))
}
