package sideeffect

import (
	"net/http"
	"slices"
)

// PassesGate reports whether r seems to be a reader's answer to an entry gate.
func PassesGate(r Request) bool {
	path := words(r.URL.Path())
	var fields phrase
	for _, p := range parameters(r) {
		fields = append(fields, words(p.name)...)
	}
	if r.Method != http.MethodPost || slices.Concat(path, fields).has(logoutWords, commandWords, writeWords) {
		return false
	}
	return path.has(gateWords) || fields.has(gateWords) && (path.has(agreementWords) || !path.has(objectCommands))
}

// agreesToTerms is true of a field such as accept_terms, by which a site may bind an account.
func (p parameter) agreesToTerms() bool { return !p.nested && words(p.name).has(agreementWords) }
