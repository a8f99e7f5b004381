package extract

import (
	"testing"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func checkFetchable(t *testing.T, doc *Document) {
	t.Helper()
	for _, ref := range doc.Refs {
		if _, err := weburl.Parse(ref.URL.String()); err != nil {
			t.Errorf("%s: %v", ref.URL, err)
		}
		if ref.Kind == Plugin && ref.Base == nil || ref.Fallback != nil && !ref.Guess {
			t.Errorf("%+v has no base, or a fallback though it is no guess", ref)
		}
	}
}

func FuzzPluginFile(f *testing.F) {
	f.Add(string(busyMovie))
	for _, file := range pluginFiles {
		f.Add(file.body)
	}
	f.Fuzz(func(t *testing.T, body string) { checkFetchable(t, fromPlugin(t, body)) })
}

func FuzzPluginMarkup(f *testing.F) {
	f.Add(`<object classid=a codebase=b><param name=movie value="a.swf?b=c.xml"><embed base=. src=a.swf flashvars=a=%41.jpg href="<a>">`)
	f.Add(`<applet code=a.B archive=c,d><param name=e value=f.gif></applet><a onclick="window.open('a'+b);location='c';pop('d.htm')">`)
	f.Add(`<script>v={a:"b.xml"};v.c='\x41';swfobject.embedSWF("a.swf",1,2,3,4,5,v,{});` +
		`AC_FL_RunContent('src','a');document.write("<embed src=a>")</script>`)
	f.Fuzz(func(t *testing.T, body string) { checkFetchable(t, fromHTML(t, body)) })
}
