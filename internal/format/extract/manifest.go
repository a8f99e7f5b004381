package extract

import (
	"encoding/json"
	"io"
)

type manifestImage struct {
	Src string `json:"src"`
}

// readManifest takes the images of a web app manifest.
func readManifest(in *input, src Source, found *collector) {
	in.left = maxManifestBytes
	text, refs := decode(in, utf8Name, src, found)
	var manifest struct {
		Icons       []manifestImage `json:"icons"`
		Screenshots []manifestImage `json:"screenshots"`
		Shortcuts   []struct {
			Icons []manifestImage `json:"icons"`
		} `json:"shortcuts"`
	}
	// Like a browser, this skips members of the wrong type and takes nothing from bad JSON.
	source, _ := io.ReadAll(text)
	_ = json.Unmarshal(source, &manifest)

	add := func(images []manifestImage, kind Kind) {
		for _, image := range images {
			refs.add(image.Src, kind)
		}
	}
	add(manifest.Icons, Icon)
	add(manifest.Screenshots, Image)
	for _, shortcut := range manifest.Shortcuts {
		add(shortcut.Icons, Icon)
	}
}
