package client_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/home"
	"github.com/waybillmq/waybill/internal/local"
)

func TestPasswordIsChecked(t *testing.T) {
	f := start(t)
	const password = "longer than twelve bytes"
	tool := must(local.Dial(must(must(home.At(f.home)).Dir(f.server.Name())), "test"))
	defer tool.Close()
	user := auth.User{Name: "ann", Groups: []string{"app"}, Password: must(auth.NewHash(password))}
	must(tool.Account(local.AccountRequest{Action: local.AddUser, User: user}))

	f.equal(f.drain(f.consumer(f.dial(client.Config{User: "ann", Password: password}))), "")
	f.fails(errOf(client.Dial(f.ctx, f.server.MQAddr(), client.Config{User: "ann", Password: "wrong"})), client.NotAuthorized)
	f.fails(errOf(client.Dial(f.ctx, f.server.MQAddr(), client.Config{})), client.NotAuthorized)
}

func TestTLS(t *testing.T) {
	f := start(t)
	web := httptest.NewTLSServer(nil) // for its certificate, which is valid on loopback
	web.Close()
	keys := t.TempDir()
	for name, block := range map[string]*pem.Block{
		"tls.crt": {Type: "CERTIFICATE", Bytes: web.Certificate().Raw},
		"tls.key": {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(web.TLS.Certificates[0].PrivateKey))},
	} {
		check(os.WriteFile(filepath.Join(keys, name), pem.EncodeToMemory(block), 0o600))
	}
	must(f.server.MQSC("ALTER QMGR SSLKEYR('" + keys + "')\n" +
		"ALTER CHANNEL(" + client.DefaultChannel + ") CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)"))

	trusted := x509.NewCertPool()
	trusted.AddCert(web.Certificate())
	f.equal(f.drain(f.consumer(f.dial(client.Config{TLS: &tls.Config{RootCAs: trusted}}))), "")
	f.fails(errOf(client.Dial(f.ctx, f.server.MQAddr(), client.Config{TLS: &tls.Config{RootCAs: x509.NewCertPool()}})), client.Reason(2393))
}
