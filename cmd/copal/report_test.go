package main

import "testing"

func TestReportIsWrittenAgain(t *testing.T) {
	u := withCollection(t)
	u.write("out/report.html", "spoilt")
	wantText(t, u.run(exitOK, "report", "--json", "out").says("1 page: 1 complete.").stdout.String(), `"complete":1`)
	wantText(t, u.read("out/report.html"), "Amber")
	u.run(exitCouldNotRun, "report", "absent").says("absent")
}
