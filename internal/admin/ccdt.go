package admin

import (
	"encoding/json"
	"strings"

	"github.com/waybillmq/waybill/internal/object"
)

// CCDT returns the CLNTCONN channels as a client channel definition table in JSON.
func (a *Admin) CCDT() ([]byte, error) {
	channels := []members{}
	for _, d := range a.Definitions(object.ClientConnChannel) {
		if d.Name == d.Type.Template() {
			continue
		}
		channel, err := ccdtChannel(d)
		if err != nil {
			return nil, err
		}
		channels = append(channels, channel)
	}
	table, err := json.MarshalIndent(members{"channel": channels}, "", "  ")
	return append(table, '\n'), err
}

// members is a JSON object.
type members map[string]any

func ccdtChannel(d object.Definition) (members, error) {
	addresses, err := object.ParseConnectionName(d.Text(object.ConnectionName))
	if err != nil {
		return nil, err
	}
	var connections []members
	for _, address := range addresses {
		connections = append(connections, members{"host": address.Host, "port": address.Port})
	}
	word := func(a *object.Attr) string { return strings.ToLower(a.Format(d.Get(a))) }
	return members{
		"name": d.Name,
		"type": "clientConnection",
		"general": members{
			"description":          d.Text(object.Description),
			"maximumMessageLength": d.Int(object.MaxMessageLength),
		},
		"clientConnection": members{
			"connection":   connections,
			"queueManager": d.Text(object.ClientQMgr),
		},
		"connectionManagement": members{
			"affinity":             word(object.Affinity),
			"clientWeight":         d.Int(object.ClientWeight),
			"defaultReconnect":     word(object.DefaultReconnect),
			"heartbeatInterval":    d.Int(object.Heartbeat),
			"keepAliveInterval":    d.Int(object.KeepAlive),
			"sharingConversations": d.Int(object.SharedConversations),
		},
		"transmissionSecurity": members{
			"certificateLabel":    d.Text(object.CertLabel),
			"certificatePeerName": d.Text(object.PeerName),
			"cipherSpecification": d.Text(object.CipherSpec),
		},
	}, nil
}
