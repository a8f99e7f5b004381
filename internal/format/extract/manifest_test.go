package extract

import "testing"

func TestManifest(t *testing.T) {
	checkRefs(t, "application/manifest+json", []refCase{
		{`{"start_url":"no","icons":[{"src":"a"}],"screenshots":[{"src":"b"}],"shortcuts":[{"icons":[{"src":"c"}]}]}`, "icon:a image:b icon:c"},
		{"\ufeff" + `{"screenshots":7,"icons":[{"src":1},{"src":"a"}]}`, "icon:a"},
		{`<html>Not found`, ""},
	})
}
