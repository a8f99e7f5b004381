// Package http1 reads and writes HTTP/1 messages as a browser does: it keeps
// the order and spelling of fields, and tolerates what old servers send.
// It serves both the network and the archive, whose records hold such messages.
package http1

import (
	"slices"
	"strings"
)

// A Field is one header line.
type Field struct{ Name, Value string }

// A Header is a message's fields in the order they were sent. Names match in any letter case.
type Header []Field

// Get returns the first value of the named field, or "".
func (h Header) Get(name string) string {
	if i := h.index(name); i >= 0 {
		return h[i].Value
	}
	return ""
}

// Values returns every value of the named field.
func (h Header) Values(name string) []string {
	var values []string
	for _, f := range h {
		if strings.EqualFold(f.Name, name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Tokens returns the lower-cased items of a comma-separated field.
func (h Header) Tokens(name string) []string {
	var tokens []string
	for _, value := range h.Values(name) {
		for item := range strings.SplitSeq(value, ",") {
			if item = strings.TrimSpace(item); item != "" {
				tokens = append(tokens, strings.ToLower(item))
			}
		}
	}
	return tokens
}

// HasToken reports whether a comma-separated field lists the lower-case token.
func (h Header) HasToken(name, token string) bool { return slices.Contains(h.Tokens(name), token) }

// MediaType returns the lower-cased Content-Type without its parameters.
func (h Header) MediaType() string {
	mediaType, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// With returns a copy in which the named field has just this value, and keeps its place.
func (h Header) With(name, value string) Header {
	i := h.index(name)
	if i < 0 {
		return append(slices.Clip(h), Field{name, value})
	}
	with := make(Header, 0, len(h))
	for at, f := range h {
		if at == i {
			with = append(with, Field{f.Name, value})
		} else if at < i || !strings.EqualFold(f.Name, name) {
			with = append(with, f)
		}
	}
	return with
}

// Without returns a copy that lacks the named fields.
func (h Header) Without(names ...string) Header {
	return slices.DeleteFunc(slices.Clone(h), func(f Field) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(f.Name, name) })
	})
}

// EndToEnd returns a copy that lacks the fields which describe one connection only.
func (h Header) EndToEnd() Header {
	return h.Without("Connection", "Proxy-Connection", "Keep-Alive", "Transfer-Encoding", "TE", "Trailer",
		"Upgrade", "Proxy-Authorization", "Proxy-Authenticate")
}

func (h Header) index(name string) int {
	return slices.IndexFunc(h, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ", "\x00", " ")

// Format returns a well-formed head. No value can add a line to it.
func Format(startLine string, h Header) []byte {
	head := append(make([]byte, 0, 512), lineBreaks.Replace(startLine)...)
	for _, f := range h {
		head = append(head, "\r\n"...)
		head = append(head, lineBreaks.Replace(f.Name)...)
		head = append(head, ": "...)
		head = append(head, lineBreaks.Replace(f.Value)...)
	}
	return append(head, "\r\n\r\n"...)
}
