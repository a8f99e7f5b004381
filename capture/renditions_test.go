package capture

import (
	"encoding/json"
	"image"
	"strings"
	"testing"

	"github.com/copal-archive/copal/archive"
	"github.com/copal-archive/copal/internal/fixture"
)

const tallPage = `<!doctype html><title>Tall</title><body style="margin: 0; height: 2000px; background: red">
	<script>document.body.append("Written " + "late")</script><img src=/picture.png>`

// wantPicture wants a picture of this size, with tallPage's red in its lower right corner.
func (b *testCapturer) wantPicture(t *testing.T, url, format string, width, height int) {
	t.Helper()
	picture, gotFormat, err := image.Decode(strings.NewReader(b.text(t, url)))
	if err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	red, green, _, _ := picture.At(width-2, height-2).RGBA()
	if size := picture.Bounds().Size(); gotFormat != format || size != image.Pt(width, height) || red < 0xf000 || green > 0x1000 {
		t.Errorf("%s is a %s of %v with red %x and green %x, want a red %s of %dx%d", url, gotFormat, size, red, green, format, width, height)
	}
}

func TestRenditions(t *testing.T) {
	t.Parallel()
	site := fixture.Serve(t, fixture.Files{"/": tallPage})
	url := site.URL("/")
	b := newTestCapturer(t, Options{
		FullPage: true, PDF: true, DOM: true, Archive: archive.Options{Info: map[string]string{"operator": "Åse at the library"}},
	})
	b.capture(t, url, archive.Complete)

	b.wantPicture(t, "urn:view:"+url, "png", 1280, 720)
	b.wantPicture(t, "urn:thumbnail:"+url, "jpeg", 640, 360)
	b.wantPicture(t, "urn:fullPage:"+url, "png", 1280, 2000)
	wantText(t, b.text(t, "urn:pdf:"+url), "%PDF-", "%%EOF")
	wantText(t, b.text(t, "urn:text:"+url), "Written late")
	wantText(t, b.text(t, "urn:dom:"+url), "</script>Written late")

	var page archive.Page
	if err := json.Unmarshal([]byte(b.text(t, "urn:pageinfo:"+url)), &page); err != nil {
		t.Fatal(err)
	}
	picture := archive.Resource{Status: 200, MIME: "image/png", Type: "image"}
	if page.Title != "Tall" || !page.Time.Equal(b.only(t, url).Time) || page.Resources[site.URL("/picture.png")] != picture {
		t.Errorf("pageinfo: %+v", page)
	}
	wantText(t, b.Records("warcinfo", "")[0].Block, "software: Copal/", "browser: Chrome/", "operator: Åse at the library",
		"viewport=1280x720")
}
