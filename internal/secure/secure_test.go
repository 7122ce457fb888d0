package secure_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/secure"
	"github.com/waybillmq/waybill/internal/secure/securetest"
)

type catalog []object.Definition // the queue manager, then its channels

func (c catalog) Definition() object.Definition                    { return c[0] }
func (c catalog) Definitions(object.Namespace) []object.Definition { return c[1:len(c):len(c)] }

func keysIn(repository string, channels ...object.Definition) *secure.Keys {
	return secure.New(append(catalog{object.New(object.QMgr, "QM").WithText(object.KeyRepository, repository)}, channels...))
}

func folderOf(t *testing.T, ca *securetest.Authority, name string) string {
	dir := t.TempDir()
	ca.Install(t, dir, "tls", name)
	return dir
}

func sender(cipher, peer string) object.Definition {
	return object.New(object.SenderChannel, "A.TO.B").WithText(object.CipherSpec, cipher).WithText(object.PeerName, peer)
}

// handshake returns what the server saw, or what went wrong at either end.
func handshake(t *testing.T, client, server *secure.Keys, channel object.Definition) string {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	dialed := make(chan error)
	go func() {
		conn, err := net.Dial("tcp", socket.Addr().String())
		if err == nil {
			conn, err = client.Dial(t.Context(), conn, channel)
		}
		if err == nil {
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
		dialed <- err
	}()
	conn, err := socket.Accept()
	if err != nil {
		t.Fatal(err)
	}
	secured, err := server.Accept(t.Context(), conn, "")
	conn.Close()
	if err = errors.Join(err, <-dialed); err != nil {
		return err.Error()
	}
	state := secured.ConnectionState()
	return fmt.Sprint("accepted ", state.VerifiedChains[0][0].Subject.CommonName, " with ", secure.Describe(&state))
}

func TestHandshakes(t *testing.T) {
	ca, other := securetest.NewAuthority(t), securetest.NewAuthority(t)
	a, b := folderOf(t, ca, "A"), folderOf(t, ca, "B")
	ca.Install(t, b, "special", "Special")
	stranger := folderOf(t, other, "Stranger")
	ca.Install(t, stranger, "unused", "unused") // it trusts B, and B does not trust it
	receiver := object.New(object.ReceiverChannel, "A.TO.B")

	for name, c := range map[string]struct {
		client, server *secure.Keys
		channel        object.Definition
		want           string
	}{
		"TLS 1.3":                  {keysIn(a), keysIn(b), sender("ANY_TLS13", "CN=B,O=Tests"), tls.VersionName(tls.VersionTLS13)},
		"a cipher of TLS 1.2":      {keysIn(a), keysIn(b), sender("ECDHE_ECDSA_AES_256_GCM_SHA384", ""), "accepted A with TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384"},
		"a path without an ending": {keysIn(filepath.Join(b, "special")), keysIn(b), sender("ANY", ""), "accepted Special"},
		"a channel's own label":    {keysIn(a), keysIn(b, receiver.WithText(object.CertLabel, "special")), sender("ANY", "CN=Special"), "accepted A"},
		"a missing label":          {keysIn(a), keysIn(b, receiver.WithText(object.CertLabel, "gone")), sender("ANY", ""), "gone.crt"},
		"no cipher in common":      {keysIn(a), keysIn(b), sender("TLS_RSA_WITH_AES_128_GCM_SHA256", ""), "offered TLS 1.2, TLS_RSA_WITH_AES_128_GCM_SHA256"},
		"another partner":          {keysIn(a), keysIn(b), sender("ANY", "CN=C"), `"CN=B,O=Tests", issued by "CN=Test CA", does not match SSLPEER('CN=C')`},
		"an untrusted server":      {keysIn(folderOf(t, other, "A")), keysIn(b), sender("ANY", ""), `"CN=B,O=Tests", issued by "CN=Test CA", is not trusted`},
		"an untrusted client":      {keysIn(stranger), keysIn(b), sender("ANY", ""), `"CN=Stranger,O=Tests", issued by "CN=Test CA", is not trusted`},
		"no SSLKEYR":               {keysIn(a), keysIn(""), sender("ANY", ""), "ALTER QMGR SSLKEYR"},
	} {
		if got := handshake(t, c.client, c.server, c.channel); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReloadTakesNewFilesAndKeepsTheOldOnesIfThoseAreFaulty(t *testing.T) {
	ca := securetest.NewAuthority(t)
	dir := folderOf(t, ca, "Old")
	client, server := keysIn(folderOf(t, ca, "A")), keysIn(dir)
	presents := func(name string) {
		t.Helper()
		if got := handshake(t, client, server, sender("ANY", "CN="+name)); !strings.HasPrefix(got, "accepted") {
			t.Fatal(got)
		}
	}
	presents("Old")
	ca.Install(t, dir, "tls", "New")
	if err := server.Reload(); err != nil {
		t.Fatal(err)
	}
	presents("New")
	if err := errors.Join(os.Remove(filepath.Join(dir, "tls.key")), server.Reload()); err == nil || !strings.Contains(err.Error(), "tls.key") {
		t.Errorf("reloading without a key: %v", err)
	}
	presents("New")
}

func TestFilesSavedOnWindowsAreRead(t *testing.T) {
	for _, saved := range []encoding.Encoding{unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		dir := folderOf(t, securetest.NewAuthority(t), "A")
		for _, name := range []string{"ca.crt", "tls.crt", "tls.key"} {
			text, readErr := os.ReadFile(filepath.Join(dir, name))
			text, encodeErr := saved.NewEncoder().Bytes(text)
			if err := errors.Join(readErr, encodeErr, os.WriteFile(filepath.Join(dir, name), text, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		if got := handshake(t, keysIn(dir), keysIn(dir), sender("ANY", "CN=A")); !strings.HasPrefix(got, "accepted") {
			t.Errorf("%v: %s", saved, got)
		}
	}
}

func TestAKeyDatabaseIsRefusedWithTheStepsToConvertIt(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "key")
	if err := errors.Join(os.WriteFile(stem+".kdb", nil, 0o600), keysIn(stem).Check()); err == nil || !strings.Contains(err.Error(), "openssl pkcs12") {
		t.Errorf("got %v", err)
	}
}
