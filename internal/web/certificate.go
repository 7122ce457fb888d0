package web

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// selfSigned is the organisation that marks a certificate as ours to renew.
	selfSigned = "Waybill self-signed"
	// certificateDays is the longest life that macOS accepts.
	certificateDays = 825
	renewalDays     = 180
)

// ownCertificate loads web.crt and web.key from dir. It makes them if they are
// missing, or are its own and near their end.
func ownCertificate(dir, qmgr string, now time.Time) (tls.Certificate, error) {
	certFile, keyFile := filepath.Join(dir, "web.crt"), filepath.Join(dir, "web.key")
	loaded, err := tls.LoadX509KeyPair(certFile, keyFile)
	switch {
	case err == nil && (!slices.Contains(loaded.Leaf.Subject.Organization, selfSigned) || now.AddDate(0, 0, renewalDays).Before(loaded.Leaf.NotAfter)):
		return loaded, nil
	case err != nil && hasContent(certFile) && hasContent(keyFile):
		return loaded, fmt.Errorf("%w: mend %s and %s, or remove them to get new ones", err, certFile, keyFile)
	}
	certPEM, keyPEM, err := selfSign(qmgr, now)
	if err != nil {
		return loaded, err
	}
	// A full disk must not stop the start, since only a running queue manager can drain.
	if errors.Join(os.WriteFile(keyFile, keyPEM, 0o600), os.WriteFile(certFile, certPEM, 0o600)) != nil {
		_ = os.Remove(certFile)
	}
	return tls.X509KeyPair(certPEM, keyPEM)
}

// hasContent is false for the empty file that a power cut can leave.
func hasContent(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() > 0
}

func selfSign(qmgr string, now time.Time) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: qmgr, Organization: []string{selfSigned}},
		NotBefore: now.Add(-time.Hour), NotAfter: now.Add(-time.Hour).AddDate(0, 0, certificateDays),
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if host, err := os.Hostname(); err == nil && host == url.PathEscape(host) { // a certificate holds only ASCII names
		template.DNSNames = append(template.DNSNames, host)
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), errors.Join(certErr, keyErr)
}
