// Command standin is the least that ActiveMQ's client needs to run the
// benchmark's loads. It answers at once, stores nothing, and takes no notice of
// acknowledgements, transactions or prefetch. Its rate shows what the client
// and the network allow any broker.
package main

import (
	"crypto/tls"
	"flag"
	"log"
	"net"
	"path/filepath"
	"runtime/debug"

	"github.com/waybillmq/waybill/internal/tcp"
)

func main() {
	plain := flag.String("address", "", "where to listen")
	secure := flag.String("tls-address", "", "where to listen for TLS")
	keys := flag.String("keys", "", "the folder of tls.crt and tls.key")
	flag.Parse()
	certificate, err := tls.LoadX509KeyPair(filepath.Join(*keys, "tls.crt"), filepath.Join(*keys, "tls.key"))
	if err != nil {
		log.Fatal(err)
	}
	debug.SetGCPercent(1000) // its live heap is tiny

	routes := &routes{}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	go accept(*secure, func(c net.Conn) { serve(tls.Server(c, config), routes) })
	accept(*plain, func(c net.Conn) { serve(c, routes) })
}

func accept(address string, handle func(net.Conn)) {
	listener, err := net.Listen("tcp", address)
	for err == nil {
		var socket net.Conn
		if socket, err = listener.Accept(); err == nil {
			go handle(tcp.Wrap(socket))
		}
	}
	log.Fatal(err)
}
