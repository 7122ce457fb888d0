package secure

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/object"
)

// Accept does the server's half of a handshake. It asks for a certificate and
// verifies one that is given; whether one was needed is for the channel to say.
// channel is that of every client on the port, or else empty.
func (k *Keys) Accept(ctx context.Context, conn net.Conn, channel string) (*tls.Conn, error) {
	var hello *tls.ClientHelloInfo
	server := tls.Server(conn, &tls.Config{GetConfigForClient: func(h *tls.ClientHelloInfo) (*tls.Config, error) {
		config, err := k.serverConfig(h.ServerName, channel)
		if err == nil {
			hello = h
		}
		return config, err
	}})
	err := server.HandshakeContext(ctx)
	negotiated := server.ConnectionState().CipherSuite != 0
	unverified, isUnverified := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return server, nil
	case isUnverified:
		return nil, untrusted(unverified.UnverifiedCertificates[0], unverified.Err)
	case hello == nil:
		return nil, err
	case !negotiated:
		return nil, fmt.Errorf("%w; the client offered %s", err, describeOffer(hello))
	}
	return nil, fmt.Errorf("%w; the client may not trust the queue manager's certificate", err)
}

func (k *Keys) serverConfig(serverName, channelName string) (*tls.Config, error) {
	channels := k.catalog.Definitions(object.Channels)
	var channel object.Definition
	for _, def := range channels {
		if def.Name == channelName || channelName == "" && strings.EqualFold(serverNameOf(def.Name), serverName) {
			channel = def
		}
	}
	m, err := k.material(channel)
	if err != nil {
		return nil, err
	}
	if m.certificate == nil {
		return nil, errNoRepository
	}
	config := &tls.Config{
		Certificates: []tls.Certificate{*m.certificate}, ClientCAs: m.authorities,
		MinVersion: tls.VersionTLS12, CipherSuites: offeredSuites(channels),
		SessionTicketsDisabled: true, // a resumed session would outlive a reload
	}
	if m.trustsAny {
		config.ClientAuth = tls.VerifyClientCertIfGiven
	}
	cipherSpecs[channel.Text(object.CipherSpec)].pin(config)
	return config, nil
}

// serverNameOf returns the name by which MQ clients ask for a channel's own certificate.
func serverNameOf(channel string) string {
	var name strings.Builder
	for _, c := range []byte(channel) {
		if 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' {
			name.WriteByte(c)
		} else {
			fmt.Fprintf(&name, "%02x-", c)
		}
	}
	return strings.ToLower(name.String()) + ".chl.mq.ibm.com"
}

// Dial does a sender channel's half of a handshake over conn, which it closes on
// failure. If the channel has no SSLCIPH it returns conn itself.
func (k *Keys) Dial(ctx context.Context, conn net.Conn, channel object.Definition) (net.Conn, error) {
	cipher := channel.Text(object.CipherSpec)
	if cipher == "" {
		return conn, nil
	}
	config, err := k.clientConfig(channel)
	if err == nil {
		client := tls.Client(conn, config)
		if err = client.HandshakeContext(ctx); err == nil {
			return client, nil
		}
	}
	conn.Close()
	return nil, fmt.Errorf("TLS with SSLCIPH(%s) failed: %w", cipher, err)
}

func (k *Keys) clientConfig(channel object.Definition) (*tls.Config, error) {
	m, err := k.material(channel)
	if err != nil {
		return nil, err
	}
	spec := cipherSpecs[channel.Text(object.CipherSpec)]
	config := &tls.Config{
		ServerName: serverNameOf(channel.Name), MinVersion: spec.minVersion, CipherSuites: offeredSuites(nil),
		// A partner is known by its authority and SSLPEER, not by its host name.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return m.verifyPartner(state.PeerCertificates, channel) },
	}
	if m.certificate != nil {
		// Sent even if the partner lists other authorities, so that its log can name it.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return m.certificate, nil }
	}
	spec.pin(config)
	return config, nil
}

func (m *material) verifyPartner(chain []*x509.Certificate, channel object.Definition) error {
	options := x509.VerifyOptions{Roots: m.authorities, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return untrusted(chain[0], err)
	}
	if pattern := channel.Text(object.PeerName); !auth.MatchPeer(pattern, chain[0]) {
		return fmt.Errorf("%s does not match SSLPEER(%s)", describeCertificate(chain[0]), auth.Quote(pattern))
	}
	return nil
}

func untrusted(certificate *x509.Certificate, cause error) error {
	return fmt.Errorf("%s is not trusted: %w; the trusted authorities are those in SSLKEYR's ca.crt and trust folder", describeCertificate(certificate), cause)
}

func describeCertificate(c *x509.Certificate) string {
	return fmt.Sprintf("certificate %q, issued by %q,", c.Subject, c.Issuer)
}

func describeOffer(hello *tls.ClientHelloInfo) string {
	const enough = 20
	var offers []string
	for _, version := range hello.SupportedVersions[:min(len(hello.SupportedVersions), enough)] {
		offers = append(offers, tls.VersionName(version))
	}
	for _, suite := range hello.CipherSuites[:min(len(hello.CipherSuites), enough)] {
		offers = append(offers, tls.CipherSuiteName(suite))
	}
	return strings.Join(offers, ", ")
}
