package replica

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"

	"github.com/waybillmq/waybill/internal/tcp"
)

// Network makes the connections between real nodes. With files, both ends prove
// their names through TLS. Without, it keeps to loopback.
//
// The files are PEM, and are read for each connection, so that renewing them needs no restart.
type Network struct {
	// CertFile has the node's name among its DNS names, and serves for both ends of a connection.
	CertFile, KeyFile string
	// CAFile holds the authorities that sign the nodes' certificates.
	CAFile string
}

func (w Network) isClear() bool { return w == Network{} }

// Listen checks the settings, and opens the port that peers gives for the named node.
func (w Network) Listen(name string, peers map[string]string) (net.Listener, error) {
	if err := w.check(name, peers); err != nil {
		return nil, err
	}
	socket, err := net.Listen("tcp", peers[name])
	if err != nil {
		return nil, fmt.Errorf("open node %s's own address in --peers: %w", name, err)
	}
	if socket = (wrappingListener{socket}); w.isClear() {
		return socket, nil
	}
	return tls.NewListener(socket, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return w.config("") }}), nil
}

type wrappingListener struct{ net.Listener }

func (l wrappingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return tcp.Wrap(conn), err
}

func (w Network) check(name string, peers map[string]string) error {
	if peers[name] == "" {
		return fmt.Errorf("--peers must give the address of every node, and lacks this one, %q", name)
	}
	owners := map[string]string{}
	for peer, address := range peers {
		if err := checkPeer(peer, address); err != nil {
			return err
		}
		if other, taken := owners[address]; taken {
			return fmt.Errorf("nodes %s and %s have the same address, %s", min(peer, other), max(peer, other), address)
		}
		if owners[address] = peer; w.isClear() {
			if _, err := resolveLoopback(address); err != nil {
				return err
			}
		}
	}
	if w.isClear() {
		return nil
	}
	if w.CertFile == "" || w.KeyFile == "" || w.CAFile == "" {
		return errors.New("give --peer-cert, --peer-key and --peer-ca together")
	}
	config, err := w.config("")
	if err != nil {
		return err
	}
	if err := config.Certificates[0].Leaf.VerifyHostname(name); err != nil {
		return fmt.Errorf("%s must have the node's name among its DNS names: %w", w.CertFile, err)
	}
	return nil
}

// A name is one that a certificate can hold, in the one spelling that compares equal.
var validName = regexp.MustCompile(`^[a-z][a-z0-9.-]{0,252}$`)

func checkPeer(name, address string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q cannot name a node: start with a lower-case letter, and go on with those, digits, - and dots", name)
	}
	host, port, _ := net.SplitHostPort(address) // both are empty if it fails
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
		return fmt.Errorf("node %s needs an address of the form HOST:PORT, not %q", name, address)
	}
	return nil
}

func resolveLoopback(address string) (string, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil || !resolved.IP.IsLoopback() {
		return "", refusalError(address + " is not a loopback address, so the nodes need TLS: give --peer-cert, --peer-key and --peer-ca")
	}
	return resolved.String(), nil
}

// Dial connects to the named node.
func (w Network) Dial(ctx context.Context, name, address string) (net.Conn, error) {
	dialer := net.Dialer{Control: limitRetransmission}
	if w.isClear() {
		address, err := resolveLoopback(address)
		if err != nil {
			return nil, err
		}
		conn, err := dialer.DialContext(ctx, "tcp", address)
		return tcp.Wrap(conn), err
	}
	config, err := w.config(name)
	if err != nil {
		return nil, refusalError(err.Error())
	}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	secured := tls.Client(tcp.Wrap(conn), config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}

func (w Network) config(server string) (*tls.Config, error) {
	own, err := tls.LoadX509KeyPair(w.CertFile, w.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("read --peer-cert and --peer-key: %w", err)
	}
	text, err := os.ReadFile(w.CAFile)
	if err != nil {
		return nil, fmt.Errorf("read --peer-ca: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", w.CAFile)
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{own}, SessionTicketsDisabled: true,
		ServerName: server, RootCAs: authorities, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: authorities,
	}, nil
}

// checkCertificate holds a caller's certificate, if TLS is in use, against the name that it claims.
func checkCertificate(conn net.Conn, name string) error {
	if secured, ok := conn.(*tls.Conn); ok {
		return secured.ConnectionState().PeerCertificates[0].VerifyHostname(name)
	}
	return nil
}

// isRefusal tells a call that one end turned down from a node that is not there.
func isRefusal(err error) bool {
	_, refused := errors.AsType[refusalError](err)
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, _ := errors.AsType[*net.OpError](err)
	return refused || unverified || notTLS || op != nil && op.Op == "remote error"
}
