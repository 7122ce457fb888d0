package main

import (
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/listener"
)

func (a *app) serveCommand() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "serve [QMGR]",
		Short: "Run a queue manager in the foreground, creating it if it is new",
		Long:  "Run a queue manager in the foreground, creating it if it is new. QMGR defaults to QM1.\nSIGTERM or Ctrl-C stops it cleanly.",
		Args:  argRange(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := options.config(cmd, a.homePath, optional(args, 0))
			if err != nil {
				return err
			}
			return a.serve(cfg)
		},
	}
	options.declare(cmd, "127.0.0.1")
	return cmd
}

// serveOptions are the flags of a command that runs a queue manager.
type serveOptions struct {
	cfg       waybill.Config
	dev       bool
	logFormat string
}

func (o *serveOptions) declare(cmd *cobra.Command, bind string) {
	o.cfg = waybill.Config{MQPort: 1414, OpenWirePort: 61616, HTTPPort: 9443, Peers: map[string]string{}}
	flags, cfg := cmd.Flags(), &o.cfg
	flags.StringVar(&cfg.Bind, "bind", bind, "`ADDRESS` to listen on; beyond loopback, clients must authenticate")
	flags.Var(portFlag{&cfg.MQPort}, "mq-port", `port for IBM MQ clients; 0 picks a free one, "off" opens none`)
	flags.Var(portFlag{&cfg.OpenWirePort}, "openwire-port", `port for ActiveMQ clients; 0 picks a free one, "off" opens none`)
	flags.Var(portFlag{&cfg.HTTPPort}, "http-port", `port for REST, the console and metrics; 0 picks a free one, "off" opens none`)
	flags.StringVar(&o.logFormat, "log-format", "text", "`FORMAT` of the log on standard error: text or json")
	flags.StringArrayVar(&cfg.Scripts, "mqsc", nil, "MQSC file, or folder of *.mqsc files, at `PATH` to apply on every start; repeatable")
	flags.BoolVar(&o.dev, "dev", true, "give a new queue manager the developer objects, such as DEV.QUEUE.1")
	flags.Var(sizeFlag{&cfg.Quota}, "quota", "most disk space for the store, such as 20GB (default all that is free)")
	flags.IntVar(&cfg.MaxConnections, "max-connections", listener.DefaultMaxConnections, "most network connections at once")
	flags.StringVar(&cfg.Node, "node", "", "run as the member `NAME` of a replicated group")
	flags.Var(peersFlag(cfg.Peers), "peers", "every member of the group, this one too, as NAME=HOST:PORT,...")
	flags.StringVar(&cfg.PeerCert, "peer-cert", "", "PEM `FILE` with a certificate for the node's name; needed beyond loopback")
	flags.StringVar(&cfg.PeerKey, "peer-key", "", "PEM `FILE` with that certificate's key")
	flags.StringVar(&cfg.PeerCA, "peer-ca", "", "PEM `FILE` with the authorities that sign the members' certificates")
}

func (o *serveOptions) config(cmd *cobra.Command, homePath, qmgr string) (waybill.Config, error) {
	cfg := o.cfg
	cfg.Name, cfg.Home, cfg.NoDevObjects = qmgr, homePath, !o.dev
	switch o.logFormat {
	case "text":
		cfg.Log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	case "json":
		cfg.Log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	default:
		return cfg, usageError(cmd, errors.New(`--log-format must be "text" or "json"`))
	}
	return cfg, nil
}

func (a *app) serve(cfg waybill.Config) error {
	signal.Ignore(syscall.SIGPIPE) // a log reader that goes away must not end the queue manager
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM)

	go paceGarbageCollector()
	server, err := waybill.Start(cfg)
	if err != nil {
		return err
	}
	if dir, err := a.find(server.Name()); err == nil {
		recordCrashes(filepath.Join(dir.Errors(), "crash.log"))
	}
	select {
	case <-stop:
	case <-server.Done():
	}
	signal.Stop(stop) // a second signal ends the process at once
	return server.Close()
}

// recordCrashes copies the runtime's report of a crash to a file, as after
// strmqm nobody reads standard error. It is no reason to stop if it cannot.
func recordCrashes(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer file.Close()
		_ = debug.SetCrashOutput(file, debug.CrashOptions{})
	}
}
