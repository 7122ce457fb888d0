package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/waybillmq/waybill/client"
	"github.com/waybillmq/waybill/internal/admin/mqsc"
	"github.com/waybillmq/waybill/internal/admin/pcf"
	"github.com/waybillmq/waybill/internal/object"
	"github.com/waybillmq/waybill/internal/printable"
	"github.com/waybillmq/waybill/message"
)

// remoteFlags say how runmqsc -c reaches a queue manager.
type remoteFlags struct {
	user        string
	tls         bool
	waitSeconds uint16
}

// remote runs MQSC as an MQ client, through the command queue.
type remote struct {
	*client.Conn
	commands *client.Producer
	replies  *client.Consumer
	wait     time.Duration
}

// dial connects to the first address in MQSERVER that answers.
func (f remoteFlags) dial(qmgr string) (r *remote, err error) {
	cfg := client.Config{QMgr: qmgr, User: f.user, Application: "runmqsc", Target: client.TargetMQ}
	var addresses []string
	if cfg.Channel, addresses, err = parseMQServer(os.Getenv("MQSERVER")); err != nil {
		return nil, err
	}
	if f.tls {
		cfg.TLS = new(tls.Config)
	}
	if f.user != "" {
		if cfg.Password, err = readPassword("Password: "); err != nil {
			return nil, err
		}
	}
	for _, address := range addresses {
		r, err = openRemote(address, cfg, time.Duration(f.waitSeconds)*time.Second)
		if !errors.Is(err, client.HostNotAvailable) {
			break
		}
	}
	if errors.Is(err, client.NotAuthorized) {
		return nil, exitf(1, "AMQ8135E: %v. Name an administrator with -u; the queue manager's error log says more.", err)
	}
	return r, err
}

func parseMQServer(setting string) (channel string, addresses []string, err error) {
	parts := strings.SplitN(strings.TrimSpace(setting), "/", 3)
	if len(parts) != 3 || !strings.EqualFold(parts[1], "TCP") {
		return "", nil, errors.New("set MQSERVER to CHANNEL/TCP/HOST(PORT), such as 'DEV.ADMIN.SVRCONN/TCP/localhost(1414)'")
	}
	parsed, err := object.ParseConnectionName(parts[2])
	if err != nil {
		return "", nil, fmt.Errorf("MQSERVER: %w", err)
	}
	for _, a := range parsed {
		addresses = append(addresses, net.JoinHostPort(a.Host, strconv.Itoa(a.Port)))
	}
	return parts[0], addresses, nil
}

func openRemote(address string, cfg client.Config, wait time.Duration) (_ *remote, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	r := &remote{wait: wait}
	if r.Conn, err = client.Dial(ctx, address, cfg); err != nil {
		return nil, err
	}
	if r.commands, err = r.Producer(ctx, object.CommandQueue); err == nil {
		r.replies, err = r.TemporaryQueue(ctx)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// MQSC is an mqsc.Executor.
func (r *remote) MQSC(commands []string) (responses []mqsc.Response, err error) {
	for _, command := range commands {
		response, err := pcf.Escape(command, r.send, r.receive)
		if err != nil {
			return nil, err
		}
		response.Text = printable.Text(response.Text)
		responses = append(responses, response)
	}
	return responses, nil
}

func (r *remote) send(request *message.Message) error {
	ctx, cancel := context.WithTimeout(context.Background(), r.wait)
	defer cancel()
	request.ReplyToQueue = r.replies.Destination().Name
	return r.commands.Put(ctx, request)
}

// receive needs no match: the queue is this program's, and a late reply ends the script.
func (r *remote) receive() (*message.Message, error) {
	ctx, cancel := context.WithTimeout(context.Background(), r.wait)
	defer cancel()
	reply, err := r.replies.Get(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("no reply came within %v; -w allows longer", r.wait)
	} else if err != nil {
		return nil, err
	}
	return &reply.Message, nil
}
