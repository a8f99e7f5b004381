package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/page"
	cdpruntime "github.com/chromedp/cdproto/runtime"
)

const (
	// No script of a page can see into this world, whose script holds what is stored for all origins.
	secretWorld     = "copal-secrets"
	passwordBinding = "reportPassword"
)

//go:embed js/secrets.js
var secretsJS string

// Storage is an origin's localStorage and sessionStorage.
type Storage struct {
	Local   map[string]string `json:"local"`
	Session map[string]string `json:"session"`
}

// A State is where a frame is now, and what its origin has stored.
type State struct {
	URL string `json:"url"`
	Storage
}

// State returns f's.
func (f *Frame) State(ctx context.Context) (state State, err error) {
	err = f.Call(ctx, &state, "state")
	return state, err
}

// Settings returns the short items of f's localStorage, which is cheap enough to ask after every action.
func (f *Frame) Settings(ctx context.Context) (items map[string]string, err error) {
	err = f.Call(ctx, &items, "settingsStored")
	return items, err
}

func (t *Tab) addSecrets(s *session) {
	if len(t.options.Storage) == 0 && t.options.OnPassword == nil {
		return
	}
	if t.options.OnPassword != nil {
		send(s, cdpruntime.AddBinding, cdpruntime.AddBindingParams{Name: passwordBinding, ExecutionContextName: secretWorld})
	}
	stored, _ := json.Marshal(t.options.Storage) // strings always encode
	send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: fmt.Sprintf("const storedByOrigin = %s;\n%s", stored, secretsJS), WorldName: secretWorld,
	})
}

func (t *Tab) onBinding(event *cdproto.Message) {
	if called := decode[cdpruntime.EventBindingCalled](event); called.Name == passwordBinding && t.options.OnPassword != nil {
		t.options.OnPassword(called.Payload)
	}
}
