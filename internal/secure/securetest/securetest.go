// Package securetest makes certificates for tests.
package securetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Authority issues certificates.
type Authority struct{ own tls.Certificate }

// NewAuthority returns an authority that nothing trusts yet.
func NewAuthority(t testing.TB) *Authority {
	return &Authority{sign(t, &x509.Certificate{Subject: pkix.Name{CommonName: "Test CA"}, IsCA: true, BasicConstraintsValid: true}, nil)}
}

// Issue returns a certificate for CN=name,O=Tests.
func (a *Authority) Issue(t testing.TB, name string, dnsNames ...string) tls.Certificate {
	return sign(t, &x509.Certificate{Subject: pkix.Name{CommonName: name, Organization: []string{"Tests"}}, DNSNames: dnsNames}, &a.own)
}

// Install writes a certificate for name into an SSLKEYR folder under a label, and the authority's beside it.
func (a *Authority) Install(t testing.TB, dir, label, name string, dnsNames ...string) {
	t.Helper()
	certificate := a.Issue(t, name, dnsNames...)
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	must(t, err)
	for file, block := range map[string]pem.Block{
		"ca.crt":       {Type: "CERTIFICATE", Bytes: a.own.Leaf.Raw},
		label + ".crt": {Type: "CERTIFICATE", Bytes: certificate.Leaf.Raw},
		label + ".key": {Type: "PRIVATE KEY", Bytes: key},
	} {
		must(t, os.WriteFile(filepath.Join(dir, file), pem.EncodeToMemory(&block), 0o600))
	}
}

// sign gives the template a key. Without an issuer it signs itself.
func sign(t testing.TB, template *x509.Certificate, issuer *tls.Certificate) tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	must(t, err)
	leaf, err := x509.ParseCertificate(der)
	must(t, err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
