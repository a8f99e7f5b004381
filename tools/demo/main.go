// Demo serves a small site on loopback, and runs a command with the site's URL
// as its last argument. With no command, it serves until it is interrupted.
package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
)

// siteDir is within a checkout, from whose root `make run` starts this.
const siteDir = "testdata/sites/demo"

func main() {
	err := run(os.Args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(command []string) error {
	site := os.DirFS(siteDir)
	server := httptest.NewServer(http.FileServerFS(site))
	defer server.Close()
	url := server.URL + "/"
	fmt.Fprintln(os.Stderr, "Serving the demo site at", url)

	// Ctrl-C reaches the command too, and the site must stay up while that stops.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	if len(command) == 0 {
		<-interrupted
		return nil
	}
	cmd := exec.Command(command[0], append(command[1:], url)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}
