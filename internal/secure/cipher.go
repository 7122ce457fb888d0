package secure

import (
	"crypto/tls"
	"maps"
	"slices"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// cipherSpec is what a value of SSLCIPH asks for.
type cipherSpec struct {
	minVersion uint16
	suite      uint16 // zero leaves the choice open
}

var cipherSpecs = map[string]cipherSpec{
	"ANY":                 {minVersion: tls.VersionTLS12},
	"ANY_TLS12":           {minVersion: tls.VersionTLS12},
	"ANY_TLS12_OR_HIGHER": {minVersion: tls.VersionTLS12},
	"ANY_TLS13":           {minVersion: tls.VersionTLS13},
	"ANY_TLS13_OR_HIGHER": {minVersion: tls.VersionTLS13},

	"TLS_AES_128_GCM_SHA256":       {tls.VersionTLS13, tls.TLS_AES_128_GCM_SHA256},
	"TLS_AES_256_GCM_SHA384":       {tls.VersionTLS13, tls.TLS_AES_256_GCM_SHA384},
	"TLS_CHACHA20_POLY1305_SHA256": {tls.VersionTLS13, tls.TLS_CHACHA20_POLY1305_SHA256},

	"ECDHE_ECDSA_AES_128_CBC_SHA256":  {tls.VersionTLS12, tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256},
	"ECDHE_ECDSA_AES_128_GCM_SHA256":  {tls.VersionTLS12, tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
	"ECDHE_ECDSA_AES_256_GCM_SHA384":  {tls.VersionTLS12, tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384},
	"ECDHE_RSA_AES_128_CBC_SHA256":    {tls.VersionTLS12, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256},
	"ECDHE_RSA_AES_128_GCM_SHA256":    {tls.VersionTLS12, tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256},
	"ECDHE_RSA_AES_256_GCM_SHA384":    {tls.VersionTLS12, tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384},
	"TLS_RSA_WITH_AES_128_CBC_SHA256": {tls.VersionTLS12, tls.TLS_RSA_WITH_AES_128_CBC_SHA256},
	"TLS_RSA_WITH_AES_128_GCM_SHA256": {tls.VersionTLS12, tls.TLS_RSA_WITH_AES_128_GCM_SHA256},
	"TLS_RSA_WITH_AES_256_GCM_SHA384": {tls.VersionTLS12, tls.TLS_RSA_WITH_AES_256_GCM_SHA384},
}

// CheckCipher reports why name cannot be a channel's SSLCIPH.
func CheckCipher(name string) error {
	if _, known := cipherSpecs[name]; known || name == "" {
		return nil
	}
	return object.Errorf(object.FunctionNotSupported, "Waybill does not support SSLCIPH(%s); use one of %s",
		name, strings.Join(slices.Sorted(maps.Keys(cipherSpecs)), ", "))
}

// Satisfies reports whether a connection is what the channel's SSLCIPH asks for.
func Satisfies(state *tls.ConnectionState, channel object.Definition) bool {
	spec, known := cipherSpecs[channel.Text(object.CipherSpec)]
	// crypto/tls cannot be told which TLS 1.3 cipher to use, so between two
	// queue managers any of the three will do.
	if channel.Type != object.ServerConnChannel && spec.minVersion == tls.VersionTLS13 {
		spec.suite = 0
	}
	return known && state.Version >= spec.minVersion && (spec.suite == 0 || spec.suite == state.CipherSuite)
}

// Describe returns a connection's cipher and version.
func Describe(state *tls.ConnectionState) string {
	return tls.CipherSuiteName(state.CipherSuite) + " (" + tls.VersionName(state.Version) + ")"
}

// pin makes a handshake end in the spec's cipher, if it names one of TLS 1.2.
func (spec cipherSpec) pin(config *tls.Config) {
	if spec.suite != 0 && spec.minVersion == tls.VersionTLS12 {
		config.CipherSuites, config.MaxVersion = []uint16{spec.suite}, tls.VersionTLS12
	}
}

// offeredSuites returns the sound ciphers of TLS 1.2, and any weaker one that a channel names.
func offeredSuites(channels []object.Definition) (suites []uint16) {
	for _, suite := range tls.CipherSuites() {
		if !strings.Contains(suite.Name, "_CBC_") {
			suites = append(suites, suite.ID)
		}
	}
	for _, channel := range channels {
		if suite := cipherSpecs[channel.Text(object.CipherSpec)].suite; suite != 0 && !slices.Contains(suites, suite) {
			suites = append(suites, suite)
		}
	}
	return suites
}
