package extract

import "testing"

func TestScriptsThatEmbed(t *testing.T) {
	var cases []refCase
	for _, c := range []refCase{
		{`swfobject.embedSWF("a.swf", "id", w(1, 2), "9", "9.0", "expressInstall.swf", {xml: "b.xml", n: f()}, {base: "v"})`,
			"plugin:a.swf plugin?:v/b.xml"},
		{`var vars = {a: "b.xml"}; vars.c = "c.jpg"; var no = {d: "no.jpg"}; swfobject.embedSWF("a.swf", 0, 0, 0, 0, 0, vars)`,
			"plugin:a.swf plugin?:b.xml plugin?:c.jpg"},
		{"<!--\nvar so = new SWFObject('a.swf'); so.addVariable('f', escape('b.xml')); " +
			"so.addVariable('g', dir + 'no.xml'); so.write('id')\n//-->",
			"plugin:a.swf plugin?:b.xml"},
		{`new deconcept.FlashObject("m\/a.swf").addParam("flashvars", "x=b.txt"); new SWFObject("c" + ".swf")`,
			"plugin:m/a.swf plugin?:b.txt plugin:c.swf"},
		{`new SWFObject("a.swf?r=" + Math.random()); new SWFObject(dir + "no.swf")`, "plugin?:a.swf"},
		{`AC_FL_RunContent('codebase', 'http://d.test/f.cab', 'src', 'a?v=1', 'movie', 'a?v=1')`, "plugin:a.swf?v=1"},
		{`AC_SW_RunContent('src', 'a'); QT_WriteOBJECT('b.mov', '1', '1', '', 'href', 'c.mov')`, "plugin:a.dcr plugin:b.mov plugin:c.mov"},
		{`var FO = {movie: "a.swf", flashvars: "x=b.xml"}; UFO.create(FO, "id")`, "plugin:a.swf plugin?:b.xml"},
		{`document.write('<object width="' + w + '">'); document.writeln("<param name=\"movie\" value=\"a.swf\"><img src=no.gif>")`,
			"plugin:a.swf"},
		{`document.write('\x3cembed src="' + name + '.swf">')`, ""},
		{"// new SWFObject('no.swf')\n/* new SWFObject('no.swf') */ var movie = 'no.swf'", ""},
	} {
		cases = append(cases, refCase{"<script>" + c.body + "</script>", c.want})
	}
	checkRefs(t, "text/html", cases)
}
