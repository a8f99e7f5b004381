package extract

import (
	"cmp"
	"strings"

	"github.com/copal-archive/copal/internal/net/weburl"
)

// An embedding is an object, embed or applet element with its parameters, or a script's call that makes one.
type embedding struct {
	element  string
	settings []setting // attributes first
}

type setting struct {
	name, value string // the name in lower case
	isParam     bool
}

func embeddingOf(t *tag) *embedding {
	e := &embedding{element: t.name}
	if plain, isRuffle := strings.CutPrefix(t.name, "ruffle-"); isRuffle {
		e.element, e.settings = plain, []setting{{name: "type", value: flashType}}
	}
	for _, a := range t.attributes {
		e.settings = append(e.settings, setting{name: a.Name, value: strings.Trim(string(a.Value), asciiSpace)})
	}
	return e
}

func (e *embedding) setParam(name, value string) {
	if len(e.settings) < 2*maxAttributes {
		e.settings = append(e.settings, setting{strings.ToLower(strings.TrimSpace(name)), strings.Trim(value, asciiSpace), true})
	}
}

// get returns the first value that has any of the names.
func (e *embedding) get(names ...string) string {
	for _, name := range names {
		for _, s := range e.settings {
			if s.name == name && s.value != "" {
				return s.value
			}
		}
	}
	return ""
}

// pluginElement takes the current tag if it is about a plug-in. An object waits for its parameters.
func (m *markup) pluginElement() {
	switch m.tag.name {
	case "object", "applet", "ruffle-object":
		m.endObject()
		m.object = embeddingOf(&m.tag)
	case "param":
		if m.object != nil {
			m.object.setParam(m.tag.get("name"), m.tag.get("value"))
		}
	case "embed", "ruffle-embed":
		m.refs.addEmbedding(embeddingOf(&m.tag))
	}
}

func (m *markup) endObject() {
	if m.object != nil {
		m.refs.addEmbedding(m.object)
		m.object = nil
	}
}

const (
	flashType  = "application/x-shockwave-flash"
	flashClass = "clsid:d27cdb6e"
)

var (
	contentSettings = setOf("data src movie url filename source qtsrc")
	// pluginTypes are prefixes.
	pluginTypes = []string{
		"audio/", "video/", "application/x-director", "application/x-silverlight", "application/x-mplayer",
		"application/x-ms-wmp", "application/x-oleobject", "application/x-quicktime", "application/smil",
	}
	pluginExtensions = setOf(".dcr .dir .dxr .xap .rpm")
)

func (r resolver) addEmbedding(e *embedding) {
	if e.isJava() {
		r.addApplet(e)
		return
	}
	isFlash := e.isFlash()
	r.doc.Movies = r.doc.Movies || isFlash
	files := r
	if classID := e.get("classid"); !hasPrefixFold(classID, "clsid:") && !isFlash {
		// Otherwise the codebase is where to get the plug-in itself.
		if codebase := e.get("codebase"); classID != "" && !strings.Contains(strings.ToLower(codebase), ".cab") {
			files.base = r.directory(codebase)
		}
		files.addRef(classID, Ref{Kind: Plugin, Base: files.base})
		for archive := range strings.FieldsSeq(e.get("archive")) {
			files.addRef(archive, Ref{Kind: Plugin, Base: files.base})
		}
	}
	p := player{resolver: r, codePage: r.encoding}
	taken := map[string]bool{}
	for _, s := range e.settings {
		if !contentSettings[s.name] || s.value == "" || taken[s.name] {
			continue
		}
		taken[s.name] = true
		if !isFlash && !s.isParam && s.name != "qtsrc" && !e.needsPlugin(s.value) {
			files.addRef(s.value, Ref{Kind: Object, Base: r.base}) // a browser may show it itself
			continue
		}
		p = r.playerOf(e, files.locate(s.value))
		files.addContent(s.value, p)
	}
	p.addSettings(e)
}

func (e *embedding) isFlash() bool {
	mediaType := mediaTypeOf(e.get("type"))
	ext := extensionOf(e.get("movie", "data", "src"))
	return mediaType == flashType || mediaType == "application/futuresplash" || hasPrefixFold(e.get("classid"), flashClass) ||
		ext == ".swf" || ext == ".spl"
}

func (e *embedding) needsPlugin(value string) bool {
	ext := extensionOf(value)
	needs := e.get("classid") != "" || fileKinds[ext] == Plugin || fileKinds[ext] == Media || pluginExtensions[ext]
	for _, prefix := range pluginTypes {
		needs = needs || hasPrefixFold(e.get("type"), prefix)
	}
	return needs
}

// locate resolves value, or returns nil.
func (r resolver) locate(value string) *weburl.URL {
	if !r.chargeURL(value) {
		return nil
	}
	u, _ := r.base.ResolveIn(value, r.encoding)
	return u
}

// directory resolves a base or a codebase, which needs no final slash.
func (r resolver) directory(value string) *weburl.URL {
	if value == "" || isTemplate(value) {
		return r.base
	}
	return cmp.Or(r.locate(strings.TrimSuffix(value, "/")+"/"), r.base)
}

func (r resolver) playerOf(e *embedding, content *weburl.URL) player {
	base := e.get("base")
	if base == "." && content != nil {
		r.base = content // Flash takes the dot for the movie's directory, not the page's
	}
	r.base = r.directory(base)
	return player{resolver: r, fallbackBase: content, movie: content, codePage: r.encoding}
}

// addContent adds the file that a plug-in starts with, whose query counts as flashvars.
func (r resolver) addContent(value string, p player) {
	file, query, _ := strings.Cut(value, "?")
	if isTemplate(query) && isLoadable(extensionOf(file)) {
		r.addRef(file, Ref{Kind: Plugin, Base: p.base, Guess: true})
	} else {
		r.addRef(value, Ref{Kind: Plugin, Base: p.base})
	}
	query, _, _ = strings.Cut(query, "#")
	p.variables(query)
}

// addSettings takes what the plug-in is told to load next.
func (p player) addSettings(e *embedding) {
	for _, s := range e.settings {
		switch {
		case s.name == "flashvars":
			p.variables(s.value)
		case s.name == "initparams":
			for pair := range strings.SplitSeq(s.value, ",") {
				name, value, _ := strings.Cut(pair, "=")
				p.value(name, value)
			}
		case s.name == "href":
			p.addClickTarget(quickTimeURL(s.value), p.base)
		case strings.HasPrefix(s.name, "qtnext") && !hasPrefixFold(s.value, "goto"):
			p.load(quickTimeURL(s.value))
		}
	}
}

// quickTimeURL unwraps "<url> T<target>".
func quickTimeURL(value string) string {
	if _, rest, wrapped := strings.Cut(value, "<"); wrapped && !isTemplate(value) {
		value, _, _ = strings.Cut(rest, ">")
	}
	return value
}

// addClickTarget adds what a click on a QuickTime poster leads to: the film itself, or a page.
func (r resolver) addClickTarget(value string, base *weburl.URL) {
	if kind := fileKinds[extensionOf(value)]; kind == Media || kind == Plugin {
		r.addRef(value, Ref{Kind: Plugin, Base: base})
	} else {
		r.addTarget(value, Ref{Kind: Link})
	}
}
