package extract

import "testing"

func TestGuesses(t *testing.T) {
	checkRefs(t, "text/html", []refCase{
		{`<img data-src=./a data-lazy-srcset="b.jpg 1x, c.jpg 2x" data-original=d.png>`, "image?:a image?:b.jpg image?:c.jpg image?:d.png"},
		{`<div data-bg="url('a.jpg')" data-background-image=./b data-src=c.mp4>`, "image?:a.jpg image?:b media?:c.mp4"},
		{`<iframe data-src=./a></iframe><script type=text/plain src=b.js></script>`, "frame?:a script?:b.js"},
		{`<meta property=og:image content="http://c.test/a%20b"><meta name=og:url content=/no>`, "image?:http://c.test/a%20b"},
		{`<img data-src="/a_{width}.jpg"><img data-src="/%s.jpg"><img data-src="/__ID__.jpg">`, ""},
		{`<img data-src=true data-lazy=1 data-image-title="My cat.jpg" data-image='{"a":"b.jpg"}'>`, ""},
		{`<div data-src=/cart/add data-href=/a.jpg data-image-permalink=/post data-image-ext=.jpg>`, ""},
	})
}
