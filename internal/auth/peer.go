package auth

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// serialNumber stands for the certificate's own number, not a part of its name.
const serialNumber = "SERIALNUMBER"

// nameParts holds the object identifier of each part of a distinguished name.
var nameParts = map[string]string{
	"CN": "2.5.4.3", "C": "2.5.4.6", "L": "2.5.4.7", "ST": "2.5.4.8", "S": "2.5.4.8", "SP": "2.5.4.8", "STREET": "2.5.4.9",
	"O": "2.5.4.10", "OU": "2.5.4.11", "T": "2.5.4.12", "PC": "2.5.4.17", "POSTALCODE": "2.5.4.17", "DNQ": "2.5.4.46",
	"UID": "0.9.2342.19200300.100.1.1", "USERID": "0.9.2342.19200300.100.1.1", "DC": "0.9.2342.19200300.100.1.25",
	"MAIL": "1.2.840.113549.1.9.1", "E": "1.2.840.113549.1.9.1", serialNumber: serialNumber,
}

// condition asks for one part of a name. Its pattern is in lower case.
type condition struct{ part, pattern string }

// parsePeer reads an SSLPEER such as CN=app*,O="Acme, Inc".
func parsePeer(text string) (conditions []condition, err error) {
	if text == "" || text == "*" {
		return nil, nil
	}
	fields, closed := splitPeer(text)
	for _, field := range fields {
		name, pattern, hasValue := strings.Cut(field, "=")
		part := nameParts[strings.ToUpper(strings.TrimSpace(name))]
		if part == "" || !hasValue || !closed {
			return nil, object.Errorf(object.AttrValueError, "%q is not a certificate name such as CN=app*,O=Acme; its parts may be %s",
				text, strings.Join(slices.Sorted(maps.Keys(nameParts)), ", "))
		}
		if pattern = strings.ToLower(strings.TrimSpace(pattern)); part == serialNumber {
			pattern = strings.TrimLeft(strings.ReplaceAll(pattern, ":", ""), "0")
		}
		conditions = append(conditions, condition{part, pattern})
	}
	return conditions, nil
}

// splitPeer splits at commas and semicolons that are neither quoted nor escaped.
func splitPeer(text string) (fields []string, closed bool) {
	var field strings.Builder
	var quoted, escaped bool
	for _, r := range text {
		switch {
		case escaped:
			escaped = false
			field.WriteRune(r)
		case r == '\\':
			escaped = true
		case r == '"':
			quoted = !quoted
		case (r == ',' || r == ';') && !quoted:
			fields = append(fields, field.String())
			field.Reset()
		default:
			field.WriteRune(r)
		}
	}
	return append(fields, field.String()), !quoted && !escaped
}

// CheckPeer reports why text is not an SSLPEER pattern.
func CheckPeer(text string) error {
	_, err := parsePeer(text)
	return err
}

// MatchPeer reports whether a certificate's subject has every part that the
// pattern lists, ignoring case. A faulty pattern matches nothing.
func MatchPeer(pattern string, certificate *x509.Certificate) bool {
	return matchName(pattern, certificate.Subject, certificate.SerialNumber.Text(16))
}

func matchName(pattern string, name pkix.Name, serial string) bool {
	conditions, err := parsePeer(pattern)
	return err == nil && !slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(name, serial) })
}

func (c condition) holds(name pkix.Name, serial string) bool {
	if c.part == serialNumber {
		return MatchStars(c.pattern, serial)
	}
	return slices.ContainsFunc(name.Names, func(a pkix.AttributeTypeAndValue) bool {
		return a.Type.String() == c.part && MatchStars(c.pattern, strings.ToLower(fmt.Sprint(a.Value)))
	})
}

// comparePeers is positive if a is the more specific. Parts count in the order
// in which they narrow a name down, and an exact value beats a generic one.
func comparePeers(a, b string) int {
	rank := func(text string) (ranks []int) {
		conditions, _ := parsePeer(text)
		for _, name := range []string{serialNumber, "MAIL", "UID", "CN", "T", "OU", "DC", "O", "STREET", "L", "ST", "PC", "C", "DNQ"} {
			weight := 0
			for _, c := range conditions {
				if c.part != nameParts[name] {
					continue
				}
				if weight += len(c.pattern); !strings.Contains(c.pattern, "*") {
					weight += object.PeerName.Length
				}
			}
			ranks = append(ranks, weight)
		}
		return ranks
	}
	return slices.Compare(rank(a), rank(b))
}

// PeerPattern returns an SSLPEER that the certificate matches.
func PeerPattern(certificate *x509.Certificate) string {
	name := certificate.Subject
	if name.CommonName == "" {
		return serialNumber + "=" + certificate.SerialNumber.Text(16)
	}
	return pkix.Name{CommonName: name.CommonName, Organization: name.Organization[:min(len(name.Organization), 1)]}.String()
}
