package outline

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRead(t *testing.T) {
	o := Read(strings.NewReader(`<meta http-equiv=Refresh content="5; URL='/next'"><noscript><img src=a></noscript>
		<nav><a href=/>Home</a> <a href=/news>News</a></nav><h1>Our <b>news</b></h1><div id=app>Wait</div>
		<p>Write &lt;div id="other"&gt;<input type=hidden><input><script src=a.js></script><script>go()</script>
		<script type=application/json>{}</script>`))
	if o.Links != 2 || o.Fields != 1 || o.Pictures != 0 || o.Scripts != 1 || o.Code != "go()\n" || o.MountText != "Wait" {
		t.Errorf("got %+v", o)
	}
	if !slices.Equal(o.IDs, []string{"app"}) || !slices.Equal(o.Headings, []string{"Our news"}) {
		t.Errorf("got the ids %q and the headings %q", o.IDs, o.Headings)
	}
	if *o.Refresh != (Refresh{5 * time.Second, "/next"}) {
		t.Errorf("got the refresh %+v", o.Refresh)
	}
	if got := o.Message("Home News\nOur news\nNews is good"); got != "Our news\nNews is good" {
		t.Errorf("the message is %q", got)
	}
}
