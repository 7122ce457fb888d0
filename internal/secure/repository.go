package secure

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waybillmq/waybill/internal/object"
)

// defaultLabel gives the names that a Kubernetes TLS secret has.
const defaultLabel = "tls"

// location is an SSLKEYR and a CERTLABL.
type location struct{ repository, label string }

// material is what a location holds.
type material struct {
	certificate *tls.Certificate // nil if there are only authorities
	// authorities is never nil, which would mean those of the operating system.
	authorities *x509.CertPool
	trustsAny   bool
}

var errNoRepository = errors.New("the queue manager has no certificate: ALTER QMGR SSLKEYR('folder') names the folder with tls.crt and tls.key")

// CheckRepository refuses an SSLKEYR that names a key store in place of PEM files.
func CheckRepository(path string) error {
	store := path
	if !slices.Contains([]string{".kdb", ".p12", ".pfx", ".jks"}, strings.ToLower(filepath.Ext(path))) {
		// MQSC gives a key database's name without its ending.
		if store = firstFile(path + ".kdb"); store == "" || firstFile(path+".crt", path+".pem") != "" {
			return nil
		}
	}
	return object.Errorf(object.FunctionNotSupported, "Waybill reads PEM files, not the key store %s. To convert a .kdb, run "+
		"\"runmqakm -cert -export -db %[1]s -stashed -label LABEL -target key.p12 -target_type pkcs12\"; then, as for any PKCS #12 file, "+
		"\"openssl pkcs12 -in key.p12 -clcerts -nokeys -out tls.crt\", \"openssl pkcs12 -in key.p12 -nocerts -nodes -out tls.key\" and "+
		"\"openssl pkcs12 -in key.p12 -cacerts -nokeys -out ca.crt\"; and give SSLKEYR the folder that holds the three", store)
}

// load reads LABEL.crt with LABEL.key, or LABEL.pem, and the authorities in
// ca.crt, ca.pem and trust/. The repository is their folder, or the path of the
// certificate without its ending.
func (l location) load() (*material, error) {
	if l.repository == "" {
		return nil, errNoRepository
	}
	if err := CheckRepository(l.repository); err != nil {
		return nil, err
	}
	dir, label := l.repository, defaultLabel
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		dir, label = filepath.Split(dir)
		label = strings.TrimSuffix(strings.TrimSuffix(label, ".crt"), ".pem")
	}
	m := &material{authorities: x509.NewCertPool()}
	if err := m.loadAuthorities(dir); err != nil {
		return nil, err
	}
	stem := filepath.Join(dir, cmp.Or(l.label, label))
	file := firstFile(stem+".crt", stem+".pem")
	if file == "" {
		if l.label == "" && m.trustsAny {
			return m, nil // enough for a sender that proves itself by password
		}
		return nil, fmt.Errorf("SSLKEYR and CERTLABL lead to %s.crt or %[1]s.pem, and neither can be found", stem)
	}
	certificate, err := readKeyPair(file, cmp.Or(firstFile(stem+".key"), file))
	if err != nil {
		return nil, fmt.Errorf("certificate %s needs its unencrypted key in PEM form, in %s.key or the same file: %w", file, stem, err)
	}
	m.certificate = &certificate
	return m, nil
}

func (m *material) loadAuthorities(dir string) error {
	files := []string{filepath.Join(dir, "ca.crt"), filepath.Join(dir, "ca.pem")}
	entries, _ := os.ReadDir(filepath.Join(dir, "trust")) // the folder is optional
	for _, entry := range entries {
		if ending := filepath.Ext(entry.Name()); (ending == ".crt" || ending == ".pem") && entry.Name()[0] != '.' {
			files = append(files, filepath.Join(dir, "trust", entry.Name()))
		}
	}
	for _, file := range files {
		text, err := readPEM(file)
		switch {
		case errors.Is(err, os.ErrNotExist):
		case err != nil:
			return err
		case !m.authorities.AppendCertsFromPEM(text):
			return fmt.Errorf("%s holds no certificate in PEM form", file)
		default:
			m.trustsAny = true
		}
	}
	return nil
}

func readKeyPair(certificateFile, keyFile string) (tls.Certificate, error) {
	certificate, certificateErr := readPEM(certificateFile)
	key, keyErr := readPEM(keyFile)
	if err := cmp.Or(certificateErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(certificate, key)
}

// readPEM heeds a byte order mark, behind which encoding/pem would silently skip a block.
func readPEM(file string) ([]byte, error) {
	saved, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	return text, err
}

// firstFile returns the first of the paths that exists, or "".
func firstFile(paths ...string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}
