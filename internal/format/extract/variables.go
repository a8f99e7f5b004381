package extract

import "io"

// readVariables reads the text that loadVariables and LoadVars take.
func readVariables(text io.Reader, p player) { p.variables(readUpToLast(text, "&")) }
