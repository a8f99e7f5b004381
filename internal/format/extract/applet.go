package extract

import "strings"

func (e *embedding) isJava() bool {
	classID := e.get("classid")
	return e.element == "applet" || hasPrefixFold(e.get("type", "codetype"), "application/x-java") ||
		hasPrefixFold(classID, "java:") || hasPrefixFold(classID, "clsid:8ad9c840") || hasPrefixFold(classID, "clsid:cafeefac")
}

// appletSettings are Java's own, and not the applet's.
var appletSettings = setOf("code java_code codebase java_codebase archive java_archive cache_archive type pluginspage pluginurl")

func (r resolver) addApplet(e *embedding) {
	p := player{resolver: r, fallbackBase: r.base, codePage: r.encoding}
	// On an ActiveX object, the codebase attribute is where to get Java itself.
	isActiveX := hasPrefixFold(e.get("classid"), "clsid:")
	for _, s := range e.settings {
		if (s.name == "codebase" || s.name == "java_codebase") && (s.isParam || !isActiveX) {
			p.base = r.directory(s.value)
		}
	}
	archives := e.get("archive", "java_archive", "cache_archive")
	for archive := range strings.FieldsFuncSeq(archives, func(r rune) bool { return r == ',' || r == ' ' && e.element == "object" }) {
		p.load(archive)
	}
	class := e.get("code", "java_code")
	if classID := e.get("classid"); class == "" && hasPrefixFold(classID, "java:") {
		class = classID[len("java:"):]
	}
	if class != "" && archives == "" { // otherwise it is in one of them
		p.load(classFile(class))
	}
	for _, s := range e.settings {
		if (s.isParam || e.element == "embed") && !appletSettings[s.name] {
			p.value(s.name, s.value)
		}
	}
}

// classFile turns demo.Clock, with or without an extension, into demo/Clock.class.
func classFile(class string) string {
	class = strings.TrimSuffix(strings.TrimSuffix(class, ".class"), ".java")
	if !strings.Contains(class, "/") {
		class = strings.ReplaceAll(class, ".", "/")
	}
	return class + ".class"
}
