package extract

import "strings"

// element takes the URLs that the standards give to the current tag.
func (m *markup) element() {
	t, refs := &m.tag, m.refs
	switch t.name {
	case "a", "area":
		href := t.href()
		refs.doc.Scripted = refs.doc.Scripted || hasPrefixFold(trimLeftSpace(href), "javascript:")
		refs.addTarget(href, Ref{Kind: Link, Download: t.has("download"), NoFollow: hasRelation(t.get("rel"), "nofollow")})
	case "base":
		m.base()
	case "link":
		refs.addLink(t.get("href"), t.get)
		if m.depth == 0 {
			refs.noteCanonical(t.get("href"), t.get("rel"))
		}
	case "meta":
		m.meta()
	case "script":
		m.script()
	case "img":
		refs.add(t.get("src"), Image)
		refs.addSrcset(t.get("srcset"))
		refs.add(t.get("lowsrc"), Image)
		refs.add(t.get("dynsrc"), Media)
	case "source":
		refs.add(t.get("src"), sourceKind(t))
		refs.addSrcset(t.get("srcset"))
	case "video", "audio":
		refs.add(t.get("src"), Media)
		refs.add(t.get("poster"), Image)
	case "track":
		refs.add(t.get("src"), Track)
	case "input":
		if strings.EqualFold(t.get("type"), "image") {
			refs.add(t.get("src"), Image)
		}
	case "frame", "iframe":
		refs.add(t.get("src"), Frame)
		if source := t.get("srcdoc"); source != "" {
			m.srcdoc(source)
		}
	case "object", "embed", "applet", "param", "ruffle-object", "ruffle-embed":
		m.pluginElement()
	case "bgsound":
		refs.add(t.get("src"), Media)
	case "body", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "col", "colgroup":
		refs.add(t.get("background"), Image)
	default:
		m.svgElement()
	}
}

// commonAttributes takes what may stand on any element.
func (m *markup) commonAttributes() {
	for _, a := range m.tag.attributes {
		m.refs.characters.add(a.Value)
		switch {
		case a.Name == "style" || m.svgDepth > 0 && svgPaints[a.Name]:
			// Chrome sends these queries in UTF-8, whatever the page's encoding.
			scanCSS(a.Value, resolver{collector: m.refs.collector, base: m.refs.base})
		case len(a.Name) >= len("oncut") && strings.HasPrefix(a.Name, "on") && len(a.Value) > 0:
			m.refs.doc.Scripted = true
			if a.Name == "onclick" {
				m.refs.addOpenedPages(string(a.Value))
			}
		case a.Name == "action" && hasPrefixFold(string(a.Value), "javascript:"):
			m.refs.doc.Scripted = true
		case strings.HasPrefix(a.Name, "data-"):
			m.lazyAttribute(a)
		}
	}
}

// sourceKind allows for the many pages that write src for srcset in a picture element.
func sourceKind(t *tag) Kind {
	if hasPrefixFold(t.get("type"), "image/") {
		return Image
	}
	return Media
}

// base uses the first base element with an href, even if that is no valid URL.
func (m *markup) base() {
	href, ok := m.tag.lookup("href")
	if !ok || m.hasBase || m.text.hiddenBy == "template" {
		return
	}
	m.hasBase = true
	if !m.refs.chargeURL(href) {
		return
	}
	if base, err := m.refs.base.ResolveIn(href, m.refs.encoding); err == nil {
		m.refs.base = base
	}
}

func (m *markup) meta() {
	content := m.tag.get("content")
	if strings.EqualFold(strings.TrimSpace(m.tag.get("http-equiv")), "refresh") {
		// No visitor with scripts follows the one in a noscript element.
		m.refs.addRef(refreshTarget(content), Ref{Kind: Refresh, Guess: m.text.hiddenBy == "noscript"})
		return
	}
	if m.depth == 0 && isOurAgent(m.tag.get("name")) {
		m.refs.doc.Robots.add(content)
	}
	for _, name := range []string{"property", "name", "itemprop"} {
		if kind, ok := metaConventions[strings.ToLower(m.tag.get(name))]; ok {
			m.refs.guess(content, kind)
		}
	}
}

var scriptTypes = setOf(`module text/javascript application/javascript application/x-javascript text/x-javascript
	text/ecmascript application/ecmascript application/x-ecmascript text/x-ecmascript text/jscript text/livescript
	text/javascript1.0 text/javascript1.1 text/javascript1.2 text/javascript1.3 text/javascript1.4 text/javascript1.5`)

func (m *markup) script() {
	source := m.tag.get("src")
	if m.svgDepth > 0 {
		source = m.tag.href()
	}
	scriptType := strings.ToLower(strings.TrimSpace(m.tag.get("type")))
	if scriptType == "" || scriptTypes[scriptType] {
		m.refs.doc.Scripted = true
		m.refs.add(source, Script)
	} else {
		// Consent managers and optimisers disable scripts by giving them a type of their own.
		m.refs.guess(source, Script)
	}
}
