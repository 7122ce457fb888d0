package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/waybillmq/waybill"
)

// portFlag is a port number or "off".
type portFlag struct{ port *waybill.Port }

func (portFlag) Type() string { return "PORT" }

func (f portFlag) String() string {
	if f.port == nil || *f.port == waybill.Off {
		return "off"
	}
	return strconv.Itoa(int(*f.port))
}

func (f portFlag) Set(text string) error {
	if text == "off" {
		*f.port = waybill.Off
		return nil
	}
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return errors.New(`give a number from 0 to 65535, or "off"`)
	}
	*f.port = waybill.Port(number)
	return nil
}

// sizeFlag is a number of bytes, with any unit.
type sizeFlag struct{ bytes *int64 }

func (sizeFlag) Type() string   { return "SIZE" }
func (sizeFlag) String() string { return "" }

func (f sizeFlag) Set(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size > math.MaxInt64 {
		return errors.New("give a size such as 500MB or 20GiB")
	}
	*f.bytes = int64(size)
	return nil
}

// peersFlag is NAME=HOST:PORT, any number of times with commas between.
type peersFlag map[string]string

func (peersFlag) Type() string   { return "LIST" }
func (peersFlag) String() string { return "" }

func (f peersFlag) Set(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		name, address, ok := strings.Cut(strings.TrimSpace(item), "=")
		if !ok {
			return errors.New("give each node as NAME=HOST:PORT")
		}
		if _, twice := f[name]; twice {
			return fmt.Errorf("node %s is given twice", name)
		}
		f[name] = address
	}
	return nil
}
