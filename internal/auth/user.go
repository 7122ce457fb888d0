package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/waybillmq/waybill/internal/object"
)

const maxNameBytes = 256

// User is someone who can log in.
type User struct {
	Name     string
	Groups   []string
	Password Hash
}

func (User) kind() string  { return "user" }
func (u User) key() string { return u.Name }

// CheckName reports why name cannot name a user, a group or a token.
func CheckName(name string) error {
	unfit := func(r rune) bool { return !unicode.IsPrint(r) || r == '*' }
	if name == "" || len(name) > maxNameBytes || name != strings.TrimSpace(name) || !utf8.ValidString(name) || strings.ContainsFunc(name, unfit) {
		return object.Errorf(object.NameError, "%.40q is not a valid name: use 1 to %d printable characters, without * or a blank at either end", name, maxNameBytes)
	}
	return nil
}

// User returns the user of that name.
func (p *Policy) User(name string) (User, error) {
	user, ok := p.users[name]
	if !ok {
		return user, object.Errorf(object.UnknownObjectName, "there is no user %s", name)
	}
	return user, nil
}

// Users returns all users, by name.
func (p *Policy) Users() []User { return p.users.sorted() }

// IsAdministrator reports whether the user may do anything.
func (p *Policy) IsAdministrator(user string) bool {
	return user == Administrators || slices.Contains(p.users[user].Groups, Administrators)
}

// SetUser adds a user or replaces one.
func (d *Draft) SetUser(user User) error {
	for _, name := range append([]string{user.Name}, user.Groups...) {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	if user.Name == App && slices.Contains(user.Groups, Administrators) {
		return object.Errorf(object.ParameterConflict, "user %s cannot be an administrator, because anonymous clients run as it", App)
	}
	user.Groups = slices.Compact(slices.Sorted(slices.Values(user.Groups)))
	d.users.put(user, d.save)
	return nil
}

// RemoveUser removes a user with its tokens. Its authority records stay, since
// a channel or a certificate may still map to the name.
func (d *Draft) RemoveUser(name string) error {
	user, err := d.User(name)
	if err != nil {
		return err
	}
	d.users.remove(user, d.save)
	for _, token := range d.tokens {
		if token.User == name {
			d.tokens.remove(token, d.save)
		}
	}
	return nil
}

// Token is a random secret that stands in for a user's password.
type Token struct {
	Name, User string
	Expires    time.Time // zero means never
	// Digest is the secret's SHA-256. A random secret needs no slow hash.
	Digest string
}

func (Token) kind() string  { return "token" }
func (t Token) key() string { return t.Digest }

func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Tokens returns all tokens, by name.
func (p *Policy) Tokens() []Token {
	tokens := p.tokens.sorted()
	slices.SortFunc(tokens, func(a, b Token) int { return strings.Compare(a.Name, b.Name) })
	return tokens
}

// TokenOf returns the digest of the user's token with that secret, or "" if it has none.
func (p *Policy) TokenOf(user, secret string) string {
	if token := p.tokens[digest(secret)]; token.User == user {
		return token.Digest
	}
	return ""
}

// HasToken reports whether the token with that digest exists.
func (p *Policy) HasToken(digest string) bool {
	_, exists := p.tokens[digest]
	return exists
}

func (p *Policy) tokenNamed(name string) (Token, bool) {
	for _, token := range p.tokens {
		if token.Name == name {
			return token, true
		}
	}
	return Token{}, false
}

// AddToken returns the secret of a new token. It cannot be had again.
func (d *Draft) AddToken(token Token) (secret string, err error) {
	if err := CheckName(token.Name); err != nil {
		return "", err
	}
	if _, err := d.User(token.User); err != nil {
		return "", err
	}
	if _, taken := d.tokenNamed(token.Name); taken {
		return "", object.Errorf(object.ObjectExists, "token %s exists already", token.Name)
	}
	secret = "wb_" + rand.Text()
	token.Digest = digest(secret)
	d.tokens.put(token, d.save)
	return secret, nil
}

// RemoveToken revokes a token.
func (d *Draft) RemoveToken(name string) error {
	token, ok := d.tokenNamed(name)
	if !ok {
		return object.Errorf(object.UnknownObjectName, "there is no token %s", name)
	}
	d.tokens.remove(token, d.save)
	return nil
}
