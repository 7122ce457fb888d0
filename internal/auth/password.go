package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/argon2"

	"github.com/waybillmq/waybill/internal/object"
)

// MaxPasswordBytes is the longest password that MQ clients can send.
const MaxPasswordBytes = 256

const (
	hashPasses, hashKiB = 2, 19 << 10
	saltBytes, keyBytes = 16, 32

	// maxAttempts bounds the unanswered logins from one address. Past it even a
	// remembered password is refused, so guesses cannot outrun the hash.
	maxAttempts = 1000
)

// hashSlots bounds the memory and the cores that hashing takes.
var hashSlots = make(chan struct{}, 2)

// Hash is a password's Argon2id hash, with what is needed to repeat it.
type Hash struct {
	Passes, KiB uint32
	Salt, Key   []byte
}

// NewHash hashes a password with a new salt.
func NewHash(password string) (Hash, error) {
	if password == "" || len(password) > MaxPasswordBytes || strings.HasSuffix(password, " ") {
		return Hash{}, object.Errorf(object.AttrValueError, "a password has from 1 to %d bytes, and does not end with a blank", MaxPasswordBytes)
	}
	h := Hash{Passes: hashPasses, KiB: hashKiB, Salt: make([]byte, saltBytes)}
	_, _ = rand.Read(h.Salt) // never fails
	hashSlots <- struct{}{}
	defer func() { <-hashSlots }()
	h.Key = h.derive(password)
	return h, nil
}

func (h Hash) derive(password string) []byte {
	return argon2.IDKey([]byte(password), h.Salt, h.Passes, h.KiB, 1, keyBytes)
}

// Why a login fails.
var (
	ErrUnknownUser   = errors.New("there is no such user")
	ErrWrongPassword = errors.New("the password is wrong")
	ErrTokenExpired  = errors.New("the token has expired")
	ErrTooManyLogins = errors.New("too many logins from that address are waiting")
)

// Verifier checks passwords. It remembers a quick digest of each user's right
// password, in memory only, so that a pool of connections pays for one hash.
// The zero value is ready for use.
type Verifier struct {
	mu       sync.Mutex
	proven   map[string][sha256.Size]byte // by user
	attempts map[netip.Addr]int
}

// Login is a claim to be a user. With a token for Secret, User may be empty.
type Login struct {
	User, Secret string
	From         netip.Addr
}

// Knows reports whether the login names a user or holds a token.
func (p *Policy) Knows(login Login) bool {
	_, isUser := p.users[login.User]
	_, isToken := p.tokens[digest(login.Secret)]
	return isUser || isToken
}

// Verify returns the user that a login proves.
func (v *Verifier) Verify(p *Policy, login Login) (string, error) {
	if token, ok := p.tokens[digest(login.Secret)]; ok && (login.User == "" || login.User == token.User) {
		if !token.Expires.IsZero() && time.Now().After(token.Expires) {
			return "", ErrTokenExpired
		}
		return token.User, nil
	}
	defer v.count(login.From, -1)
	if v.count(login.From, +1) > maxAttempts {
		return "", ErrTooManyLogins
	}
	user, known := p.users[login.User]
	if !known {
		// The answer takes as long as for a user who exists.
		v.matches(User{Password: Hash{Passes: hashPasses, KiB: hashKiB}}, login.Secret)
		return "", ErrUnknownUser
	}
	if !v.matches(user, login.Secret) {
		return "", ErrWrongPassword
	}
	return user.Name, nil
}

func (v *Verifier) count(from netip.Addr, delta int) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.attempts == nil {
		v.attempts, v.proven = map[netip.Addr]int{}, map[string][sha256.Size]byte{}
	}
	n := v.attempts[from] + delta
	if v.attempts[from] = n; n == 0 {
		delete(v.attempts, from)
	}
	return n
}

func (v *Verifier) matches(user User, password string) bool {
	// The stored key is part of the digest, so a change of password voids it.
	quick := sha256.Sum256(slices.Concat(user.Password.Key, []byte(password)))
	if v.remembers(user.Name, quick) {
		return true
	}
	hashSlots <- struct{}{}
	defer func() { <-hashSlots }()
	if v.remembers(user.Name, quick) { // another of the pool proved it meanwhile
		return true
	}
	if subtle.ConstantTimeCompare(user.Password.derive(password), user.Password.Key) != 1 {
		return false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.proven[user.Name] = quick
	return true
}

func (v *Verifier) remembers(user string, quick [sha256.Size]byte) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	proven := v.proven[user]
	return subtle.ConstantTimeCompare(proven[:], quick[:]) == 1
}
