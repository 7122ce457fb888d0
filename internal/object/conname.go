package object

import (
	"strconv"
	"strings"
)

// DefaultPort is the port of an address or listener that names none.
const DefaultPort = 1414

// Address is one entry of a CONNAME.
type Address struct {
	Host string
	Port int
}

// ParseConnectionName reads a CONNAME: host or host(port), separated by commas.
func ParseConnectionName(conname string) ([]Address, error) {
	var all []Address
	for entry := range strings.SplitSeq(conname, ",") {
		host, rest, hasPort := strings.Cut(entry, "(")
		address := Address{strings.TrimSpace(host), DefaultPort}
		valid := address.Host != ""
		if hasPort {
			digits, closed := strings.CutSuffix(strings.TrimSpace(rest), ")")
			port, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 16)
			address.Port, valid = int(port), valid && closed && err == nil && port > 0
		}
		// One colon is host:port, a common slip; an IPv6 address has more.
		if !valid || strings.Count(host, ":") == 1 {
			return nil, Errorf(AttrValueError, "CONNAME takes addresses written as host(port) and separated by commas, not %q", conname)
		}
		all = append(all, address)
	}
	return all, nil
}
