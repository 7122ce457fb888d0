package auth

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/waybillmq/waybill/internal/secure/securetest"
)

func newDraft(t *testing.T) *Draft {
	policy, err := Load(maps.All(map[string][]byte{}))
	if err != nil {
		t.Fatal(err)
	}
	return policy.Draft(func(_ string, value []byte) {
		if strings.Contains(string(value), "secret") {
			t.Errorf("a password was stored: %s", value)
		}
	})
}

func TestProfilesMatch(t *testing.T) {
	for _, c := range []struct{ profile, matches, misses string }{
		{"A.B", "A.B", "A.BC a.b"},
		{"A.?", "A.B A.é", "A. A.BC"},
		{"A.*", "A.B A.BC", "A A.B.C"},
		{"A*C", "AC ABBC", "AB.C"},
		{"A.**", "A A.B A.B.C", "AB B.A"},
		{"**.Z", "Z A.B.Z", "A.ZZ"},
		{"**", "A A.B", ""},
	} {
		for name := range strings.FieldsSeq(c.matches + " " + c.misses) {
			if got := MatchProfile(c.profile, name); got != slices.Contains(strings.Fields(c.matches), name) {
				t.Errorf("%s against %s: %v", c.profile, name, got)
			}
		}
	}
}

func TestTheMostSpecificRecordCounts(t *testing.T) {
	d, ann := newDraft(t), Entity{Name: "ann"}
	for i, profile := range []string{"**", "A.**", "A.*", "A.?C", "A.B*", "A.BC.**", "A.BC"} {
		want := []Rights{Get, Put}[i%2]
		d.Grant(Record{Queue, profile, ann, want}, 0)
		if got := d.Authority("ann", Queue, "A.BC").Rights; got != want {
			t.Errorf("%s does not outrank the profiles before it", profile)
		}
	}
}

func TestTopicsInheritRightsUntilARecordHasNone(t *testing.T) {
	d, ann := newDraft(t), Entity{Name: "ann"}
	d.Grant(Record{Topic, "BASE", ann, Subscribe}, 0)
	d.Grant(Record{Topic, "CHILD", ann, Publish}, 0)
	d.Grant(Record{Topic, "CLOSED", ann, 0}, 0)
	for name, want := range map[string]Rights{"OTHER": Subscribe, "CHILD": Publish | Subscribe, "CLOSED": 0} {
		if got := d.Authority("ann", Topic, name, "BASE").Rights; got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}

func TestAddressesMatch(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"10.1.2.3", "::ffff:10.1.2.3", "10.1.2.30"},
		{"10.*", "10.255.0.1", "a00::1"},
		{"10.*.2.1-20", "10.9.2.20", "10.9.2.21"},
		{"10.1.0.0/17", "10.1.127.9", "10.1.128.9"},
		{"2001:db8:*", "2001:db8::1", "2001:db9::1"},
		{"::1", "::1", "127.0.0.1"},
	} {
		if !matchAddress(c.pattern, netip.MustParseAddr(c.matches)) || matchAddress(c.pattern, netip.MustParseAddr(c.misses)) {
			t.Errorf("%s should match %s and not %s", c.pattern, c.matches, c.misses)
		}
	}
}

func TestPeersMatch(t *testing.T) {
	certificate := securetest.NewAuthority(t).Issue(t, "Till, 7").Leaf
	for pattern, want := range map[string]bool{
		`CN="Till, 7"`: true, `o=tests; cn=till\, 7`: true, "CN=Ti*": true, PeerPattern(certificate): true,
		"SERIALNUMBER=" + certificate.SerialNumber.Text(16): true,

		"CN=Till": false, "CN=Ti*,O=Other": false, "OU=*": false, `CN="Ti*`: false, "SERIALNUMBER=01": false,
	} {
		if MatchPeer(pattern, certificate) != want {
			t.Errorf("%s should match: %v", pattern, want)
		}
	}
}

func TestAPoolPaysForOneHashAndANewPasswordEndsTheOld(t *testing.T) {
	d, v := newDraft(t), new(Verifier)
	set := func(password string) {
		hash, err := NewHash(password)
		if err := errors.Join(err, d.SetUser(User{Name: "ann", Password: hash})); err != nil {
			t.Fatal(err)
		}
	}
	login := func(password string, want error) {
		if _, err := v.Verify(d.Policy, Login{User: "ann", Secret: password}); !errors.Is(err, want) {
			t.Errorf("%s: %v, want %v", password, err, want)
		}
	}
	set("first secret")
	login("first secret", nil)

	// With every slot taken, a login that hashed would never return.
	for range cap(hashSlots) {
		hashSlots <- struct{}{}
	}
	var pool sync.WaitGroup
	for range 100 {
		pool.Go(func() { login("first secret", nil) })
	}
	pool.Wait()
	for range cap(hashSlots) {
		<-hashSlots
	}

	set("second secret")
	login("first secret", ErrWrongPassword)
	login("second secret", nil)
	v.count(netip.Addr{}, maxAttempts)
	login("second secret", ErrTooManyLogins)
}

func FuzzPatterns(f *testing.F) {
	for _, seed := range []string{"A.**.?", "10.*.1-5.*", "2001:db8::/32", `CN="a,b";O=c\,d*`} {
		f.Add(seed, "A.B.C")
	}
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if !MatchProfile("**", name) || !MatchStars(pattern+"*", pattern) {
			t.Error("a wildcard missed")
		}
		MatchProfile(pattern, name)
		if _, err := parseAddress(pattern); err == nil {
			matchAddress(pattern, netip.IPv6Loopback())
		}
		if comparePeers(pattern, pattern) != 0 {
			t.Error("a pattern outranks itself")
		}
	})
}
