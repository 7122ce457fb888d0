package local

import (
	"bytes"

	"github.com/waybillmq/waybill/internal/admin/mqsc"
)

var mqscCall = define("mqsc", func(s *session, commands []string) ([]mqsc.Response, error) {
	return mqsc.Execute(s.Admin, commands), nil
})

// MQSC runs commands in order. It is an mqsc.Executor.
func (c *Client) MQSC(commands []string) ([]mqsc.Response, error) { return mqscCall.do(c, commands) }

var dumpCall = define("dump", func(s *session, options mqsc.DumpOptions) ([]byte, error) {
	var script bytes.Buffer
	err := mqsc.Dump(&script, s.Admin, options)
	return script.Bytes(), err
})

// Dump returns the MQSC that rebuilds the configuration.
func (c *Client) Dump(options mqsc.DumpOptions) ([]byte, error) { return dumpCall.do(c, options) }

var ccdtCall = define("ccdt", func(s *session, _ nothing) ([]byte, error) { return s.Admin.CCDT() })

// CCDT returns the CLNTCONN channels as a JSON client channel definition table.
func (c *Client) CCDT() ([]byte, error) { return ccdtCall.do(c, nothing{}) }
