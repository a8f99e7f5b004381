package extract

import (
	"strings"
	"testing"
)

func TestOnlyWhatLooksLikeAFileIsGuessed(t *testing.T) {
	for value, want := range map[string]string{
		"a.xml": "plugin?:a.xml", "../p/my cat.JPG": "plugin?:http://site.test/p/my%20cat.JPG", "list.php?id=1": "plugin?:list.php?id=1",
		"a.xml?nocache=": "plugin?:a.xml", "about.html": "link?:about.html", "http://other.test": "link?:http://other.test/",
		"http://other.test/0,12,3.html": "link?:http://other.test/0,12,3.html",
	} {
		if got := spell(fromPlugin(t, `<a b="`+value+`"/>`).Refs); got != want {
			t.Errorf("%s: got %s, want %s", value, got, want)
		}
	}
	for value := range strings.SplitSeq(`.png|scenes/scene|scenes/.png|_thumb.jpg|flash.display.Loader|flash.xml|mx.rpc.xml|`+
		`_root.menu.txt|*.jpg|`+
		`Could not load a.xml|me@site.com.au|www.site.com.au|text/xml|1.5|C:\a.swf|get.php?id=|http://|http://www.|http://other.test/?q=|`+
		`http://adobe.com/AS3/2006/builtin|http://www.w3.org/2001/XMLSchema|http://www.macromedia.com/go/getflashplayer|`+
		`a{0}.jpg|file:///a.swf`, "|") {
		if doc := fromPlugin(t, `<a b="`+value+`"/>`); doc.Refs != nil {
			t.Errorf("%s: got %s", value, spell(doc.Refs))
		}
	}
}
