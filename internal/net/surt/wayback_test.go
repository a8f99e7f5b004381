package surt

import "testing"

// The wanted keys are what the Python package surt, which pywb uses, gives.
func TestWaybackKeys(t *testing.T) {
	for url, want := range map[string]string{
		"https://www.Example.com/":                                          "com,example)/",
		"https://www2.example.com:443/Docs/":                                "com,example)/docs",
		"http://example.com:8080/a//b/?z=1&a=2&a":                           "com,example:8080)/a/b?a&a=2&z=1",
		"http://example.com/%7Euser/Z%C3%BCrich":                            "com,example)/~user/z%c3%bcrich",
		"http://example.com/a%2520b?q=a%26b+c%20d":                          "com,example)/a%20b?b+c%20d&q=a",
		"http://example.com/100%?a-b=1&a=2#top":                             "com,example)/100%25?a=2&a-b=1",
		"http://example.com/?":                                              "com,example)/",
		"http://127.0.0.1/x?PHPSESSID=0123456789abcdef0123456789abcdef&p=1": "1,0,0,127)/x?p=1",
		"ftp://ftp.example.com/pub/":                                        "com,example,ftp)/pub",
		"dns:example.com":                                                   "dns:example.com",
	} {
		if got := WaybackKey(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
	if got := WaybackRequestKey("http://a.test/s", "POST", "q=A%2Fb"); got != "test,a)/s?__wb_method=post&q=a/b" {
		t.Errorf("a POST has the key %s", got)
	}
}
