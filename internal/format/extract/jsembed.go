package extract

import (
	"bytes"
	"slices"
	"strings"
)

// An embedScript reads the literal arguments of the few libraries with which pages wrote their plug-ins.
type embedScript struct {
	refs    resolver
	tokens  jsTokens
	objects map[string]*jsObject
	work    int // spent on objects, each of which may be used many times
	latest  *embedding
	written strings.Builder
}

// A jsObject is a variable such as flashvars or params.
type jsObject struct {
	literal jsTokens // from just after its brace, and read only if it is used
	fields  []setting
}

func mayEmbed(script []byte) bool {
	has := func(word string) bool { return bytes.Contains(script, []byte(word)) }
	return slices.ContainsFunc([]string{"SWF", "FlashObject", "RunContent", "UFO.", "QT_Write"}, has) ||
		has("document.write") && slices.ContainsFunc([]string{"embed", "EMBED", "param", "PARAM", "applet", "APPLET", "<object", "<OBJECT"}, has)
}

func (m *markup) inlineScript(source []byte) {
	if len(source) > maxScriptBytes || !mayEmbed(source) {
		return
	}
	s := embedScript{refs: m.refs, tokens: tokenizeJS(string(source)), objects: map[string]*jsObject{}}
	for i := 0; i < len(s.tokens); i++ {
		i += s.statement(i)
	}
	s.start(nil)
	if s.written.Len() == 0 {
		return
	}
	written := markup{refs: m.refs}
	m.refs.eachElement(strings.NewReader(s.written.String()), func(t *tag) {
		written.tag = *t
		written.pluginElement()
	}, nil)
	written.endObject()
}

var embedCalls = setOf(`embedSWF SWFObject FlashObject addVariable addParam create write writeln
	AC_FL_RunContent AC_SW_RunContent AC_AX_RunContent QT_WriteOBJECT QT_WriteOBJECT_XHTML`)

// statement reads what starts at i, and returns how many more tokens that took.
func (s *embedScript) statement(i int) int {
	t, name := s.tokens, s.tokens[i].text
	switch {
	case t[i].isString:
	case t.is(i+1, "=") && t.is(i+2, "{"):
		s.objects[name] = &jsObject{literal: t[i+3:]}
	case t.is(i+1, ".") && t.is(i+3, "="):
		if value, ok := t.assigned(i + 4); ok {
			if s.objects[name] == nil {
				s.objects[name] = &jsObject{}
			}
			s.objects[name].fields = append(s.objects[name].fields, setting{name: t[i+2].text, value: value})
		}
	case name == "create" && !t.is(i-2, "UFO"), strings.HasPrefix(name, "write") && !t.is(i-2, "document"):
	case t.is(i+1, "(") && embedCalls[name] && !t.is(i-1, "function"):
		args, length := t[i+2:].split(",")
		s.call(name, args)
		return length + 1
	}
	return 0
}

func (s *embedScript) call(name string, args []jsTokens) {
	arg := func(i int) jsTokens {
		if i < len(args) {
			return args[i]
		}
		return nil
	}
	switch name {
	case "write", "writeln":
		for _, arg := range args {
			s.written.WriteString(arg.text())
		}
	case "SWFObject", "FlashObject", "embedSWF":
		s.startFlash().setParam("movie", arg(0).text())
		if name == "embedSWF" {
			const flashvars, params = 6, 7
			for _, field := range s.fieldsOf(arg(flashvars)) {
				s.latest.setParam("flashvars", field.name+"="+field.value)
			}
			s.setParams(arg(params))
		}
	case "create":
		s.startFlash()
		s.setParams(arg(0))
	case "addVariable":
		s.setParam("flashvars", arg(0).text()+"="+arg(1).text())
	case "addParam":
		s.setParam(arg(0).text(), arg(1).text())
	case "QT_WriteOBJECT", "QT_WriteOBJECT_XHTML":
		s.start(&embedding{}).setParam("src", arg(0).text())
		s.setPairs(args[min(4, len(args)):], "") // after the width, the height and a version
	case "AC_FL_RunContent":
		s.startFlash()
		s.setPairs(args, ".swf")
	case "AC_SW_RunContent":
		s.startActiveX()
		s.setPairs(args, ".dcr")
	case "AC_AX_RunContent":
		s.startActiveX()
		s.setPairs(args, "")
	}
}

// start ends the latest embedding, to which no later call can add.
func (s *embedScript) start(e *embedding) *embedding {
	if s.latest != nil {
		s.refs.addEmbedding(s.latest)
	}
	s.latest = e
	return e
}

func (s *embedScript) startFlash() *embedding {
	return s.start(&embedding{settings: []setting{{name: "type", value: flashType}}})
}

func (s *embedScript) startActiveX() { s.start(&embedding{element: "object"}) }

func (s *embedScript) setParam(name, value string) {
	if s.latest != nil {
		s.latest.setParam(name, value)
	}
}

func (s *embedScript) setParams(object jsTokens) {
	for _, field := range s.fieldsOf(object) {
		s.setParam(field.name, field.value)
	}
}

// setPairs takes names and values by turns. Adobe's functions add the file's extension themselves.
func (s *embedScript) setPairs(args []jsTokens, ext string) {
	for ; len(args) >= 2; args = args[2:] {
		name, value := strings.ToLower(args[0].text()), args[1].text()
		if file, _, _ := strings.Cut(value, "?"); (name == "src" || name == "movie") && file != "" && extensionOf(file) != ext {
			value = file + ext + value[len(file):]
		}
		s.setParam(name, value)
	}
}

// fieldsOf reads an object literal, or a variable that was given one.
func (s *embedScript) fieldsOf(arg jsTokens) []setting {
	object := &jsObject{}
	if arg.is(0, "{") {
		object.literal = arg[1:]
	} else if len(arg) == 1 && s.objects[arg[0].text] != nil {
		object = s.objects[arg[0].text]
	}
	if s.work > maxScriptBytes {
		s.refs.doc.Cut = true
		return nil
	}
	members, length := object.literal.split(",")
	var fields []setting
	for _, member := range members {
		if member.is(1, ":") {
			fields = append(fields, setting{name: member[0].text, value: member[2:].text()})
		}
	}
	fields = append(fields, object.fields...)
	s.work += length
	for _, field := range fields {
		s.work += 1 + len(field.name) + len(field.value)
	}
	return fields
}
