package tiles

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/copal-archive/copal/internal/net/weburl"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a default: the command line is parsed later
	os.Exit(m.Run())
}

var root, _ = weburl.Parse("https://a.test/")

func at(ref string) *weburl.URL {
	u, _ := root.Resolve(ref)
	return u
}

func names(p *Pyramid) (out []string) {
	for _, u := range p.Tiles {
		out = append(out, u.Target[1:])
	}
	return out
}

func dzi(width, height, tile int, more string) string {
	return fmt.Sprintf(`<?xml version="1.0" encoding="utf-8"?><Image xmlns="http://schemas.microsoft.com/deepzoom/2008"
		Format="png" TileSize="%d"><Size Width="%d" Height="%d"/>%s</Image>`, tile, width, height, more)
}

func iiif(version, width, height int, more string) string {
	return fmt.Sprintf(`{"@context":"http:\/\/iiif.io\/api\/image\/%d\/context.json","@id":"https://a.test/i","width":%d,"height":%d,%s}`,
		version, width, height, more)
}

const tiled = `"tiles":[{"width":256,"scaleFactors":[1,2]}]`

var examples = []struct {
	name, base, text string
	total            int
	first, last      string
}{
	{"Deep Zoom", "a.dzi?k=1", "\ufeff" + dzi(513, 300, 256, ""), 17, "a_files/0/0_0.png?k=1", "a_files/10/2_1.png?k=1"},
	{"no extension", "d/a", dzi(2, 1, 256, ""), 2, "d/a_files/0/0_0.png", "d/a_files/1/0_0.png"},
	{"sparse", "a.xml", dzi(4, 4, 1, `<DisplayRects><DisplayRect MinLevel="1" MaxLevel="2">`+
		`<Rect X="2" Y="0" Width="2" Height="1"/></DisplayRect></DisplayRects>`),
		4, "a_files/0/0_0.png", "a_files/2/3_0.png"},
	{"JSON", "a.json", `{"Image":{"Url":"/t/","Format":"jpg","TileSize":"1","Size":{"Width":"2","Height":1}}}`,
		3, "t/0/0_0.jpg", "t/1/1_0.jpg"},
	{"JSONP", "a.js", `a({Image: {Format: 'jpg', TileSize: 1, Size: {Width: 2, Height: 1}}});`, 3, "a_files/0/0_0.jpg", "a_files/1/1_0.jpg"},
	{"Zoomify", "z/ImageProperties.xml", `<IMAGE_PROPERTIES WIDTH="4097" HEIGHT="4000" TILESIZE="256"/>`,
		357, "z/TileGroup0/0-0-0.jpg", "z/TileGroup1/4-16-15.jpg"},
	{"IIIF 1.1", "", iiif(1, 301, 201, `"tile_width":256,"scale_factors":[1,2]`),
		3, "i/full/151,/0/native.jpg", "i/256,0,45,201/45,201/0/native.jpg"},
	{"IIIF 2", "", iiif(2, 301, 201, tiled), 3, "i/full/151,/0/default.jpg", "i/256,0,45,201/45,201/0/default.jpg"},
	{"IIIF 2, level 0", "", iiif(2, 301, 201, tiled+`,"profile":["http://iiif.io/api/image/2/level0.json"],`+
		`"sizes":[{"width":150,"height":100}]`),
		3, "i/full/150,/0/default.jpg", "i/256,0,45,201/45,/0/default.jpg"},
	{"IIIF 3", "", iiif(3, 201, 101, tiled+`,"preferredFormats":["tif","png"]`), 2, "i/full/101,51/0/default.png", "i/full/max/0/default.png"},
	{"only sizes", "", iiif(3, 90, 60, `"profile":"level0","sizes":[{"width":90,"height":60},{"width":9,"height":6}]`),
		2, "i/full/9,6/0/default.jpg", "i/full/90,60/0/default.jpg"},
	{"no tile size", "", iiif(3, 600, 520, `"profile":"level1"`), 10, "i/full/10,9/0/default.jpg", "i/512,512,88,8/88,8/0/default.jpg"},
}

func TestRead(t *testing.T) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			p, err := Read(strings.NewReader(e.text), at(e.base), 1000, nil)
			if err != nil {
				t.Fatal(err)
			}
			if got := names(p); p.Total != e.total || len(got) != e.total || got[0] != e.first || got[len(got)-1] != e.last {
				t.Errorf("%d tiles: %v", p.Total, got)
			}
		})
	}
}

func TestTheViewersSpellingIsTaken(t *testing.T) {
	for _, c := range []struct{ text, asked string }{
		{iiif(2, 301, 201, tiled), "i/256,0,45,201/45,201/0/default.jpg"}, // OpenSeadragon 6
		{iiif(2, 301, 201, tiled), "i/256,0,45,201/45,/0/default.jpg"},    // 4
		{iiif(2, 201, 101, tiled), "i/full/max/0/default.jpg"},            // 2
	} {
		p, err := Read(strings.NewReader(c.text), root, 9, func(u *weburl.URL) bool { return u.Target[1:] == c.asked })
		if err != nil || !slices.Contains(names(p), c.asked) {
			t.Errorf("%s is not in %v: %v", c.asked, p, err)
		}
	}
}

func TestNoPyramid(t *testing.T) {
	for text, looksRight := range map[string]bool{
		"": false, `{"width":1,"height":1}`: false, `<svg><Image TileSize="1"/>`: false,
		`{"@context":"http://iiif.io/api/presentation/3/context.json","service":"http://iiif.io/api/image/3"}`: false,
		dzi(0, 1, 1, ""): true, dzi(1, 1, 0, ""): true, dzi(1<<40, 1, 1, ""): true, iiif(3, 9, 9, `"profile":"level0"`): true,
		`<IMAGE_PROPERTIES WIDTH="-1"/>`: true, strings.Replace(iiif(2, 9, 9, tiled), "https:", "file:", 1): true,
	} {
		if _, err := Read(strings.NewReader(text), root, 9, nil); !errors.Is(err, ErrNoPyramid) || Is([]byte(text)) != looksRight {
			t.Errorf("%q: Is gives %v and Read %v", text, Is([]byte(text)), err)
		}
	}
}

func TestHugeImages(t *testing.T) {
	for _, text := range []string{
		dzi(maxSide, maxSide, 1, ""), iiif(3, maxSide, maxSide, `"tiles":[{"width":1,"scaleFactors":[1e99]}]`),
		fmt.Sprintf(`<IMAGE_PROPERTIES WIDTH="%d" HEIGHT="%[1]d" TILESIZE="1"/>`, maxSide),
	} {
		if p, err := Read(strings.NewReader(text), at("a"), 5, nil); err != nil || len(p.Tiles) != 5 || p.Total < 1<<61 {
			t.Errorf("%s: %v, %v", text, p, err)
		}
	}
}

// Each level's regions cover the image exactly, and a limit only shortens the list.
func TestIIIFCoversTheImage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(8, 900).Draw(t, "width"), rapid.IntRange(8, 900).Draw(t, "height")
		text := iiif(3, width, height, fmt.Sprintf(`"tiles":[{"width":%d,"scaleFactors":[1,2,4]}]`, rapid.IntRange(50, 300).Draw(t, "tile")))
		limit := rapid.IntRange(0, 30).Draw(t, "limit")
		all, err1 := Read(strings.NewReader(text), root, 1000, nil)
		some, err2 := Read(strings.NewReader(text), root, limit, nil)
		if err := errors.Join(err1, err2); err != nil {
			t.Fatal(err)
		}
		area := 0
		for _, name := range names(all) {
			x, y, w, h := 0, 0, width, height
			_, _ = fmt.Sscanf(name, "i/%d,%d,%d,%d/", &x, &y, &w, &h) // "full" leaves them
			if x+w > width || y+h > height {
				t.Fatalf("%s is outside the image", name)
			}
			area += w * h
		}
		if area != 3*width*height || some.Total != len(all.Tiles) || !slices.Equal(names(some), names(all)[:min(limit, all.Total)]) {
			t.Fatalf("area %d of %v; limited to %v", area, names(all), names(some))
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Read(strings.NewReader(text), at("a.dzi"), 20, func(u *weburl.URL) bool { return len(u.Target)%2 == 0 })
		if err == nil && (len(p.Tiles) != min(p.Total, 20) || !Is([]byte(text))) {
			t.Errorf("%d tiles of %d", len(p.Tiles), p.Total)
		}
	})
}
