package surt

import (
	"strings"
	"testing"
)

func TestKey(t *testing.T) {
	for url, want := range map[string]string{
		"http://example.com":               "com,example)/",
		"https://www.example.com/A/b":      "com,example)/a/b",
		"http://www2.example.com/":         "com,example)/",
		"http://wwwx.example.com/":         "com,example,wwwx)/",
		"https://example.com:443/":         "com,example)/",
		"http://example.com:8080/":         "com,example:8080)/",
		"http://user:word@example.com/#x":  "com,example)/",
		"http://example.com/?y=2&x=1&X=0":  "com,example)/?x=0&x=1&y=2",
		"http://example.com/a/../b c?":     "com,example)/b%20c",
		"http://bücher.example/é":          "example,xn--bcher-kva)/%C3%A9",
		"http://192.0.2.1/":                "1,2,0,192)/",
		"http://[broken/":                  "http://[broken/",
		"urn:text:http://Example.com/a b/": "urn:text:http://Example.com/a%20b/",
	} {
		if got := Key(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

const form, jsonType = "application/x-www-form-urlencoded", "application/json"

func TestBodyQuery(t *testing.T) {
	const multipart = "--B\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\none two\r\nmore\r\n" +
		"--B\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\nContent-Type: text/plain\r\n\r\nfile\r\n--B--\r\n"
	for name, test := range map[string]struct{ contentType, body, want string }{
		"form":           {form + "; charset=UTF-8", "b=2&a=1", "b=2&a=1"},
		"nested JSON":    {jsonType, `{"a":{"b":true,"c":null},"d":"x y*~"}`, "b=true&c=null&d=x+y*%7E"},
		"repeated names": {jsonType, `{"a":[1,2,{"a":3}]}`, "a=1&a.2_=2&a.3_=3"},
		"repeated key":   {jsonType, `{"a":1,"b":2,"a":3}`, "a=3&b=2"},
		"indexes first":  {jsonType, `{"b":1,"10":2,"2":3}`, "2=3&10=2&b=1"},
		"numbers":        {jsonType, `{"a":1.50,"b":-0,"c":1e21,"d":1e999}`, "a=1.5&b=0&c=1e%2B21&d=Infinity"},
		"JSON as text":   {"text/plain", `{"a":1}`, "a=1"},
		"broken JSON":    {jsonType, `{"a":`, ""},
		"multipart":      {"multipart/form-data; boundary=B", multipart, "a=one+two"},
		"no boundary":    {"multipart/form-data", multipart, ""},
		"binary":         {"", "\x00\xff", "__wb_post_data=AP8="},
		"long":           {form, strings.Repeat("é", 5000), strings.Repeat("é", maxQuery)},
		"long in UTF-16": {form, "a" + strings.Repeat("😀", 5000), "a" + strings.Repeat("😀", maxQuery/2-1)},
	} {
		if got := BodyQuery(test.contentType, []byte(test.body)); got != test.want {
			t.Errorf("%s: got %.100q, want %.100q", name, got, test.want)
		}
	}
}

func TestRequestKey(t *testing.T) {
	for _, test := range []struct{ url, method, query, want string }{
		{"http://a.test/", "GET", "a=1", "test,a)/"},
		{"http://a.test/", "", "a=1", "test,a)/"},
		{"http://a.test/", "POST", "b=2&a=1", "test,a)/?__wb_method=post&a=1&b=2"},
		{"http://a.test/?z=0", "PUT", "a=1", "test,a)/?__wb_method=put&a=1&z=0"},
		{"http://a.test/", "POST", "a=%41%26", "test,a)/?__wb_method=post&a=a%26"},
		{"http://a.test/", "POST", "a=%E9", "test,a)/?&__wb_method=post"},
	} {
		if got := RequestKey(test.url, test.method, test.query); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
