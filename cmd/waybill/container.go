package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/waybillmq/waybill"
	"github.com/waybillmq/waybill/internal/auth"
	"github.com/waybillmq/waybill/internal/home"
)

// container is the image's entry point: serve, set up from the variables and
// folders that users of IBM's developer image know.
type container struct {
	serveOptions
	configDir, secretsDir string
	metricsPort           waybill.Port
}

func (a *app) containerCommand() *cobra.Command {
	c := container{metricsPort: 9157}
	cmd := &cobra.Command{
		Use:   "container",
		Short: "Serve as a container's entry point, set up by MQ_* variables, secrets and /etc/mqm",
		Args:  argRange(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := c.config(cmd, a.homePath)
			if err != nil {
				return err
			}
			return a.serve(cfg)
		},
	}
	c.declare(cmd, "0.0.0.0")
	cmd.Flags().StringVar(&c.configDir, "config-dir", "/etc/mqm", "`DIR` with *.mqsc files and the pki folder")
	cmd.Flags().StringVar(&c.secretsDir, "secrets-dir", "/run/secrets", "`DIR` with mqAppPassword and mqAdminPassword")
	cmd.Flags().Var(portFlag{&c.metricsPort}, "metrics-port", "port for metrics without a login, if MQ_ENABLE_METRICS is true")
	return cmd
}

func (c *container) config(cmd *cobra.Command, homePath string) (cfg waybill.Config, err error) {
	if err := c.readVariables(); err != nil {
		return cfg, err
	}
	if cfg, err = c.serveOptions.config(cmd, homePath, os.Getenv("MQ_QMGR_NAME")); err != nil {
		return cfg, err
	}
	if cfg.Users, err = c.users(); err != nil {
		return cfg, err
	}
	if cfg.Users[0].Password == "" && cfg.Users[1].Password == "" {
		cfg.Log.Warn("Neither app nor admin has a password, so neither can connect, and no client gets in without one.",
			"action", "Mount the secret "+filepath.Join(c.secretsDir, "mqAppPassword")+" or set MQ_APP_PASSWORD; for admin, mqAdminPassword or MQ_ADMIN_PASSWORD.")
	}
	if _, err := os.Stat(c.configDir); !errors.Is(err, fs.ErrNotExist) {
		cfg.Scripts = append([]string{c.configDir}, cfg.Scripts...)
	}
	ignored, _ := fs.Glob(os.DirFS(c.configDir), "*.ini") // the pattern is sound
	for _, name := range ignored {
		cfg.Log.Warn("A file is ignored, as Waybill has no qm.ini.", "file", filepath.Join(c.configDir, name))
	}
	h, err := home.At(homePath)
	if err != nil {
		return cfg, err
	}
	cfg.Keys, err = linkKeys(filepath.Join(c.configDir, "pki"), filepath.Join(h.Path(), "container-key-links"))
	return cfg, err
}

func (c *container) readVariables() error {
	web, metrics := true, false
	err := errors.Join(readSwitch("MQ_DEV", &c.dev), readSwitch("MQ_ENABLE_EMBEDDED_WEB_SERVER", &web), readSwitch("MQ_ENABLE_METRICS", &metrics))
	if !web {
		c.cfg.HTTPPort = waybill.Off
	}
	if metrics {
		c.cfg.OpenMetricsPort = &c.metricsPort
	}
	switch format := strings.ToLower(os.Getenv("MQ_LOGGING_CONSOLE_FORMAT")); format {
	case "", "basic":
	case "json":
		c.logFormat = format
	default:
		err = errors.Join(err, fmt.Errorf("MQ_LOGGING_CONSOLE_FORMAT is %q: set it to basic or json", format))
	}
	return err
}

// readSwitch leaves value alone if the variable is not set.
func readSwitch(variable string, value *bool) (err error) {
	text := os.Getenv(variable)
	if text == "" {
		return nil
	}
	if *value, err = strconv.ParseBool(text); err != nil {
		return fmt.Errorf("%s is %q: set it to true or false", variable, text)
	}
	return nil
}

func (c *container) users() ([]waybill.User, error) {
	app, appErr := c.password("mqAppPassword", "MQ_APP_PASSWORD")
	admin, adminErr := c.password("mqAdminPassword", "MQ_ADMIN_PASSWORD")
	return []waybill.User{
		{Name: auth.App, Password: app, Groups: []string{"mqclient"}},
		{Name: "admin", Password: admin, Groups: []string{auth.Administrators}},
	}, errors.Join(appErr, adminErr)
}

// password prefers the secret to the variable. It is empty if neither is there.
func (c *container) password(secret, variable string) (string, error) {
	path := filepath.Join(c.secretsDir, secret)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return os.Getenv(variable), nil
	} else if err != nil {
		return "", fmt.Errorf("%w: mount the secret as a file that user %d can read", err, os.Getuid())
	}
	password := trimPassword(string(text))
	if password == "" {
		return "", fmt.Errorf("the secret %s is empty: write the password in it", path)
	}
	return password, nil
}
