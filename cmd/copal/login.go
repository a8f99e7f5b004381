package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/copal-archive/copal/capture"
	"github.com/copal-archive/copal/internal/config"
)

const passwordVariable = "COPAL_PASSWORD"

type loginCommand struct {
	URL     config.Address `arg:"" help:"The login page."`
	Profile string         `required:"" placeholder:"FILE" help:"The profile to make, or to add the login to."`
	User    string         `placeholder:"NAME" help:"Fill in the form with no window. The password is asked for, or taken from COPAL_PASSWORD."`
	Basic   bool           `help:"The site has no form, and asks by HTTP Basic."`

	Chrome              string `placeholder:"PATH" env:"COPAL_CHROME" help:"The Chrome to use."`
	Proxy               string `placeholder:"URL" help:"An upstream proxy: http://, https:// or socks5://."`
	UserAgent           string `placeholder:"TEXT" help:"The one that captures will use, if not the default."`
	AllowPrivate        bool   `help:"Permit private, loopback and link-local addresses."`
	InsecureCredentials bool   `help:"Log in even where the certificate is broken."`
}

func (*loginCommand) Help() string {
	return `Use an account that can only read. Without --user, opens Chrome: log in there, and close the window. Examples:

	copal login example.com/login --profile me.json
	copal login example.com/login --profile me.json --user archive@example.com
	copal crawl example.com/members/ --profile me.json -o members`
}

func (c *loginCommand) Run(ctx context.Context, out *output) (err error) {
	login := capture.Login{URL: c.URL.WithFragment(), User: c.User, Basic: c.Basic}
	options := capture.Options{
		Visible: c.User == "", Chrome: c.Chrome, Proxy: c.Proxy, UserAgent: c.UserAgent,
		AllowPrivate: c.AllowPrivate, InsecureCredentials: c.InsecureCredentials, Log: out.log,
	}
	if c.Basic {
		options.Mode = capture.Classic
	}
	if c.User != "" {
		login.Password, err = readPassword(ctx, c.User)
	} else if c.Basic {
		err = config.UsageErrorf("--basic needs a --user")
	}
	if err != nil {
		return err
	}
	capturer, err := capture.Open(ctx, "", options)
	if err != nil {
		return err
	}
	if options.Visible {
		out.say("Log in, and then close the window.")
	}
	var result capture.LoginResult
	err = capturer.Trust(ctx, login.URL)
	if err == nil {
		result, err = capturer.Login(ctx, login, c.Profile)
	}
	if err = cmp.Or(err, capturer.Close()); err != nil {
		return err
	}
	if result.URL != "" {
		out.say("The login ended at %.200s, which reads: %.160q", result.URL, result.Text)
	}
	if result.URL != "" && !result.Private {
		out.say("That page looks the same without a login, so Copal cannot tell whether the login has worked. Check its text above.")
	}
	out.say("Saved %s. Keep it as you would a password.", c.Profile)
	out.say(readOnlyAdvice)
	return nil
}

func readPassword(ctx context.Context, user string) (string, error) {
	password, terminal := os.Getenv(passwordVariable), int(os.Stdin.Fd())
	if password != "" {
		return password, os.Unsetenv(passwordVariable) // Chrome need not inherit it
	}
	state, err := term.GetState(terminal)
	if err != nil {
		return "", config.UsageErrorf("there is no terminal to ask for the password on: put it in %s", passwordVariable)
	}
	defer context.AfterFunc(ctx, func() { // the read cannot be interrupted
		_ = term.Restore(terminal, state)
		os.Exit(exitInterrupted)
	})()
	fmt.Fprintf(os.Stderr, "Password for %s: ", user)
	defer fmt.Fprintln(os.Stderr)
	typed, err := term.ReadPassword(terminal)
	return string(typed), err
}
