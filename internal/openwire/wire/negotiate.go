package wire

import (
	"errors"
	"fmt"
	"time"

	"github.com/waybillmq/waybill/message"
)

// The versions that the codec speaks. Version 9 is ActiveMQ 5.8's.
const (
	OldestVersion = 9
	NewestVersion = 12
)

// A cache size of zero stands for the largest.
const largestCacheSize = 16383

const magic = "ActiveMQ"

// Format is the way that frames are written.
type Format struct {
	Version   int32
	Tight     bool
	CacheSize int // zero turns the marshal cache off
}

// Handshake is the format of each side's first frame, a WireFormatInfo.
var Handshake = Format{Version: NewestVersion}

// WireFormatInfo carries an Offer.
type WireFormatInfo struct {
	Version    int32
	Properties []byte // a primitive map
}

// Type implements Structure.
func (*WireFormatInfo) Type() Type { return TypeWireFormatInfo }

func (i *WireFormatInfo) fields(c *coder) {
	for _, want := range []byte(magic) {
		got := want
		if c.uint8(&got); got != want {
			c.fail(errors.New("the WireFormatInfo does not begin with " + magic))
		}
	}
	c.int32(&i.Version)
	c.bytes(&i.Properties)
}

// Offer is what one side would like. Stack traces and frames without a length
// are never offered, and since each takes both sides, they are never used.
type Offer struct {
	Format
	MaxFrameSize int64
	// MaxInactivity is how long a side may stay silent. Zero is for ever.
	MaxInactivity time.Duration
	// InitialDelay is how long after connecting the clock starts.
	InitialDelay time.Duration

	ProviderName, ProviderVersion string
}

// Info returns the structure that carries the offer.
func (o Offer) Info() *WireFormatInfo {
	// The error is for value types that are not used here.
	properties, _ := message.Properties{
		{Name: "TightEncodingEnabled", Value: o.Tight},
		{Name: "CacheEnabled", Value: o.CacheSize > 0},
		{Name: "CacheSize", Value: int32(o.CacheSize)},
		{Name: "StackTraceEnabled", Value: false},
		{Name: "SizePrefixDisabled", Value: false},
		{Name: "TcpNoDelayEnabled", Value: true},
		{Name: "MaxFrameSize", Value: o.MaxFrameSize},
		{Name: "MaxInactivityDuration", Value: o.MaxInactivity.Milliseconds()},
		{Name: "MaxInactivityDurationInitalDelay", Value: o.InitialDelay.Milliseconds()},
		{Name: "ProviderName", Value: o.ProviderName},
		{Name: "ProviderVersion", Value: o.ProviderVersion},
	}.AppendTagged(nil)
	return &WireFormatInfo{Version: o.Version, Properties: properties}
}

// Offer returns the offer that the structure carries.
func (i *WireFormatInfo) Offer() (Offer, error) {
	if i.Version < OldestVersion {
		return Offer{}, fmt.Errorf("OpenWire version %d is too old; version %d (ActiveMQ 5.8) is the oldest supported", i.Version, OldestVersion)
	}
	ps, err := message.ParseTagged(i.Properties)
	if err != nil {
		return Offer{}, fmt.Errorf("the WireFormatInfo's properties: %w", err)
	}
	o := Offer{
		Format:        Format{Version: i.Version, Tight: option[bool](ps, "TightEncodingEnabled")},
		MaxFrameSize:  option[int64](ps, "MaxFrameSize"),
		MaxInactivity: Milliseconds(option[int64](ps, "MaxInactivityDuration")),
		// Java misspells this name, and .NET does not.
		InitialDelay: Milliseconds(max(option[int64](ps, "MaxInactivityDurationInitalDelay"),
			option[int64](ps, "MaxInactivityDurationInitialDelay"))),
		ProviderName:    option[string](ps, "ProviderName"),
		ProviderVersion: option[string](ps, "ProviderVersion"),
	}
	if option[bool](ps, "CacheEnabled") {
		if o.CacheSize = int(option[int32](ps, "CacheSize")); o.CacheSize <= 0 {
			o.CacheSize = largestCacheSize
		}
	}
	return o, nil
}

func option[T any](ps message.Properties, name string) T {
	value, _ := ps.Get(name)
	typed, _ := value.(T)
	return typed
}

// Milliseconds converts a peer's count of milliseconds, keeping it between zero
// and a century so that arithmetic on it cannot overflow.
func Milliseconds(n int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(max(n, 0), century.Milliseconds())) * time.Millisecond
}

// Agree returns the outcome that both sides compute from their two offers. The
// frame size and the provider in it are the peer's.
func (o Offer) Agree(peer Offer) Offer {
	peer.Version = min(o.Version, peer.Version)
	peer.Tight = o.Tight && peer.Tight
	peer.CacheSize = min(o.CacheSize, peer.CacheSize)
	peer.MaxInactivity = min(o.MaxInactivity, peer.MaxInactivity)
	peer.InitialDelay = min(o.InitialDelay, peer.InitialDelay)
	return peer
}
