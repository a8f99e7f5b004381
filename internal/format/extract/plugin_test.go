package extract

import (
	"fmt"
	"testing"
)

func TestPluginMarkup(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<object classid="clsid:D27CDB6E-AE6D" codebase="http://d.test/swflash.cab#version=6"><param name=Movie value=a.swf>
			<param name=FlashVars value="on=true&amp;list=data%2Fl.xml&amp;v=1.5&amp;p=50%">
			<embed src=a.swf pluginspage="http://d.test/get"></object>`, "plugin:a.swf plugin?:data/l.xml"},
		{`<embed src="a.swf?xml=b.xml&amp;clickTag=http://ad.test/">`,
			"plugin:a.swf?xml=b.xml&clickTag=http://ad.test/ plugin?:b.xml link?:http://ad.test/"},
		{`<embed src=a.swf flashvars="pics=a.jpg|b.jpg&more=c.png,d.png&file=my film.flv">`,
			"plugin:a.swf plugin?:a.jpg plugin?:b.jpg plugin?:c.png plugin?:d.png plugin?:my%20film.flv"},
		{`<ruffle-object data=a></ruffle-object><ruffle-embed src=b></ruffle-embed>`, "plugin:a plugin:b"},
		{`<object classid=clsid:6BF52A52><param name=URL value=a.asx></object><param name=src value=no.swf>`, "plugin:a.asx"},
		{`<object classid=clsid:22D6F312><param name=FileName value=a.wmv>`, "plugin:a.wmv"},
		{`<object data="data:application/x-silverlight-2,"><param name=source value=a.xap><param name=initParams value="a=1,m=b.wmv">`,
			"plugin:a.xap plugin?:b.wmv"},
		{`<embed src=poster.mov qtsrc=a.smil href="<b.mov> T<myself>" qtnext1="<c.mov>" qtnext2=goto0>`,
			"plugin:poster.mov plugin:a.smil plugin:b.mov plugin:c.mov"},
		{`<embed src=a.dcr><embed src=b.svg><object data=c.pdf></object>`, "plugin:a.dcr object:b.svg object:c.pdf"},
		{`<object classid=clock.py codebase=lib archive="a.zip b.zip"></object>`, "plugin:lib/clock.py plugin:lib/a.zip plugin:lib/b.zip"},
		{`<bgsound src=a.mid><img src=b lowsrc=c dynsrc=d.avi>`, "media:a.mid image:b image:c media:d.avi"},
	})
}

func TestApplets(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<applet codebase=java code=demo.Clock></applet><applet code=Lake.class>`, "plugin:java/demo/Clock.class plugin:Lake.class"},
		{`<applet code=G.class archive="a.jar, b.jar"><param name=image value=c.gif><param name=speed value=1.5></applet>`,
			"plugin:a.jar plugin:b.jar plugin?:c.gif"},
		{`<object classid=clsid:8AD9C840-044E codebase="http://d.test/jinstall.cab"><param name=code value=A></object>`, "plugin:A.class"},
		{`<object classid="java:A.class" codebase=j/></object>`, "plugin:j/A.class"},
		{`<embed type="application/x-java-applet;version=1.4" code=A java_codebase=j>`, "plugin:j/A.class"},
	})
}

func TestBaseAndFallback(t *testing.T) {
	for body, want := range map[string]string{
		`<embed src=m/a.swf flashvars=x=b.xml>`:                                  "/d/b.xml /d/page /d/m/b.xml",
		`<embed src=m/a.swf flashvars=x=b.flv>`:                                  "/d/m/b.flv /d/page /d/b.flv",
		`<embed src=m/a.swf base=. flashvars=x=b.xml>`:                           "/d/m/b.xml /d/m/ none",
		`<object data=m/a.swf><param name=base value=/v></object>`:               "/d/m/a.swf /v/ none",
		`<base href=/b/><embed src=a.swf>`:                                       "/b/a.swf /b/ none",
		`<embed src=m/a.swf flashvars=x=b.swf><embed src=b.swf>`:                 "/d/b.swf /d/page none",
		`<applet codebase=j archive=a.jar><param name=img value=b.gif></applet>`: "/d/j/b.gif /d/j/ /d/b.gif",
	} {
		refs := fromHTML(t, body).Refs
		if got := places(refs[len(refs)-1]); got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	}
}

// places spells a reference's URL, base and fallback.
func places(ref Ref) string {
	fallback := "none"
	if ref.Fallback != nil {
		fallback = ref.Fallback.Target
	}
	return fmt.Sprint(ref.URL.Target, " ", ref.Base.Target, " ", fallback)
}

func TestMovies(t *testing.T) {
	for body, want := range map[string]bool{
		`<embed src=a.SWF?x>`: true,
		`<object type=application/x-shockwave-flash data=a.php>`: true,
		`<iframe srcdoc="<embed src=a.swf>"></iframe>`:           true,
		`<script>swfobject.embedSWF(url, "id")</script>`:         true,
		`<embed src=a.mov><a href=b.swf><applet code=C>`:         false,
	} {
		if fromHTML(t, body).Movies != want {
			t.Errorf("%s: Movies is not %v", body, want)
		}
	}
}
