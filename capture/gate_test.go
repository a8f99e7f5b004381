package capture

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/behaviors"
	"github.com/copal-archive/copal/internal/fixture"
)

const doctype = "<!doctype html><meta charset=utf-8>"

var (
	onlyConsent = behaviors.Options{Only: []string{"consent"}}
	manyLinks   = strings.Repeat(`<p><a href="/other">Another story</a>`, 15)
)

// gatedSite shows the gate in place of /story, until /accept has been given an answer that has wanted in it.
func gatedSite(t *testing.T, gate, wanted string) *fixture.Site {
	return fixture.Serve(t, fixture.Files{
		"/": doctype + "<title>Front</title>", "/gate": doctype + gate,
		"/story": func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie("in"); err != nil {
				http.Redirect(w, r, "/gate", http.StatusFound)
				return
			}
			fmt.Fprint(w, doctype+"<title>Story</title>")
		},
		"/accept": func(w http.ResponseWriter, r *http.Request) {
			if err := r.ParseForm(); err != nil || !strings.Contains(r.Form.Encode(), wanted) {
				http.Redirect(w, r, "/gate", http.StatusFound)
				return
			}
			http.SetCookie(w, &http.Cookie{Name: "in", Value: "1"})
			http.Redirect(w, r, "/", http.StatusFound)
		},
	})
}

func TestAGateThatIsAPageIsPassedInAutoMode(t *testing.T) {
	t.Parallel()
	const form = "<form method=post action=/accept>"
	b := newTestCapturer(t, Options{Mode: Auto, Behaviors: onlyConsent})
	for _, c := range []struct{ gate, wanted string }{
		{`Are you over 18? <a href="/accept?a=no">No</a> <a href="/accept?a=yes">Yes</a>`, "a=yes"},
		{`<h1>Terms of use</h1>` + strings.Repeat("Whereas. ", 900) + form +
			`<input type=checkbox name=terms required><input type=submit value=Continue></form><footer>` + manyLinks, "terms=on"},
		{form + `Enter your date of birth <select name=d><option value="">Day<option>1<option>2</select>
			<input name=year placeholder=YYYY><button>Submit</button>`, "year=19"},
		{`<h1>Choose your country</h1>` + form + `<select name=country><option value=at>Austria<option value=us>United States</select>
			<button>Go</button>`, "country=us"},
		{`<title>Select your language</title><a href="/accept?l=de">Deutsch</a> <a href="/accept?l=en">English</a>`, "l=en"},
		{form + `Oletko yli 18-vuotias? <button name=age value=1>Kyllä</button><button name=age value=0>En</button>`, "age=1"},
	} {
		site := gatedSite(t, c.gate, c.wanted)
		result := b.capture(t, site.URL("/story"), archive.Complete)
		if result.Page.Title != "Story" || !strings.Contains(fmt.Sprint(result.Cookies), "in=1") {
			t.Errorf("%.60s: got %q, with the cookies %v; actions: %v", c.gate, result.Page.Title, result.Cookies, result.Page.Actions)
		}
		if c.wanted == "terms=on" {
			wantText(t, b.replay(t, b.dir(), &result.Page).Page.Title, "Story")
		}
	}
}

func TestAGateThatCannotBePassedBlocksThePage(t *testing.T) {
	t.Parallel()
	b := newTestCapturer(t, Options{Mode: Auto, Behaviors: onlyConsent})
	for _, gate := range []string{
		`<form method=post action=/accept>Are you over 18? <button name=age value=1>Yes</button>`,
		`You must verify your age. <a href="https://id.test/">Use my bank</a>`,
		manyLinks + `<div style="position: fixed; inset: 0; background: white">Are you over 18? <button>Yes</button></div>`,
	} {
		result := b.capture(t, gatedSite(t, gate, "never").URL("/story"), archive.Blocked)
		wantText(t, result.Page.Reason, "entry gate (age)")
	}
}

const answerScript = `<script>
	const answer = (name) => { new Image().src = "/" + name + ".png"; if (name === "yes") document.querySelector("#n").remove() };
	const shadow = (host, html) => Object.assign(host.attachShadow({ mode: "closed" }), { innerHTML: html });
	</script>`

func TestNoticesAndGatesOverAPageAreAnswered(t *testing.T) {
	t.Parallel()
	const (
		buttons = `<button onclick=answer('no')>Reject</button><button onclick=answer('yes')>Accept</button>`
		banner  = `<div id=n style="position: fixed; bottom: 0; width: 100%; height: 99px; background: white">`
		cover   = `<div id=n style="position: fixed; inset: 0; background: white">`
	)
	b := newTestCapturer(t, Options{Behaviors: onlyConsent})
	for name, notice := range map[string]string{
		"in the flow": `<div id=n><div><p><b>We use cookies.</b></div><div><div><span>` + buttons + `</span></div></div></div>`,
		"bare":        `<div id=n></div><script>shadow(n, "We use cookies. ` + buttons + `")</script>`,
		"components": banner + `</div><script>const [text, bar] = shadow(n, "<x-a></x-a><x-b></x-b>").children;
			shadow(text, "<p>We use cookies."); shadow(bar, "` + buttons + `")</script>`,
		"slots": banner + `We use cookies. <x-b id=x onclick=answer('yes')>Accept</x-b></div>
			<script>shadow(x, "<button><slot></slot></button>"); shadow(n, "<section><slot></slot></section>")</script>`,
		"delegated": banner + `We use cookies. <span style="cursor: pointer" id=yes><i>Accept</i></span></div>
			<script>onclick = ({ target }) => answer(target.parentNode.id)</script>`,
		"age": cover + `You must be 21 to enter. <button onclick=answer('no')>I am under 21</button>
			<button onclick=answer('yes')>I am 21 or older</button></div>`,
		"terms": cover + `Terms of use <input type=checkbox onchange="go.disabled = !checked">
			<button id=go disabled onclick=answer('yes')>Continue</button></div>`,
		"language": cover + `<button lang=de onclick=answer('no')>Deutsch</button><button lang=en onclick=answer('yes')>English</button></div>`,
	} {
		site := fixture.Serve(t, fixture.Files{"/": doctype + answerScript + manyLinks + notice})
		result := b.capture(t, site.URL("/"), archive.Complete)
		if site.Hits("/yes.png") != 1 || site.Hits("/no.png") != 0 || len(result.Page.Actions) != 1 {
			t.Errorf("%s: the actions are %v", name, result.Page.Actions)
		}
	}
}

func TestAnOrdinaryPageIsNoGate(t *testing.T) {
	t.Parallel()
	b := newTestCapturer(t, Options{Behaviors: onlyConsent})
	for _, page := range []string{
		`<h1>Our club</h1>Members must be 18. <a href=/join>How to join</a> <a href=/news>Continue reading</a>`,
		`<h1>Age calculator</h1><form>Your date of birth <input type=date><button>Calculate</button></form>`,
		`<h1>Photos</h1><label>Select language <select><option>English<option>Deutsch</select></label>`,
		`<h1>Join</h1><form><input type=email><input type=checkbox> I accept the terms of use <button>Continue</button></form>`,
		`<h1>Select your language</h1><a href=/de/>Deutsch</a> <a href=/en/>English</a>`,
		manyLinks + `<div>Read our <a href=/privacy>privacy policy</a>. <button>Continue</button></div>`,
		`<div style="position: fixed; inset: 0">An app. <button>Yes</button><button>No</button> <a href=/t>Help</a></div>`,
		`<div style="position: fixed; inset: 0">An app. <button>Map</button><button>List</button> <a href=/t>Terms of use</a></div>`,
	} {
		site := fixture.Serve(t, fixture.Files{"/": doctype + page})
		if actions := b.capture(t, site.URL("/"), archive.Complete).Page.Actions; len(actions) > 0 {
			t.Errorf("%s: the actions are %v", page, actions)
		}
	}
}

func TestAnOrdinaryPageWithoutScriptsStaysClassic(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": doctype + manyLinks + `<footer><a href=/terms>Terms of use</a>`})
	if page := newTestCapturer(t, Options{Mode: Auto}).capture(t, site.URL("/"), archive.Complete).Page; page.Route != string(Classic) {
		t.Errorf("it went to the %s, since %s", page.Route, page.RouteReason)
	}
}

func TestExploringLeavesTheRefusalOfANoticeThatIsOpenedAgain(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": doctype + answerScript + manyLinks + `<button onclick=ask()>Cookie settings</button><script>
		const ask = () => window.n ?? document.body.insertAdjacentHTML("beforeend", '<div id=n style="position: fixed; bottom: 0">Cookies?' +
			'<button onclick=answer("no")>Gwrthod</button><button onclick=answer("no")><b>Only essential</b></button>' +
			'<button onclick=answer("yes")>OK</button></div>');
		ask()</script>`})
	actions := fmt.Sprint(newTestCapturer(t, Options{}).capture(t, site.URL("/"), archive.Complete).Page.Actions)
	wantText(t, actions, `refuse button "Gwrthod"`, `refuse button "Only essential"`)
	wantHits(t, site, 0, "/no.png")
}
