#!/bin/sh
# Fails if a program that was written against the release would no longer compile. Usage: apidiff.sh APIDIFF COMMIT
set -eu
apidiff=$1 release=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive "$release" | tar -x -C "$work"

# apidiff takes a type that has moved behind an alias for another type, though programs still compile.
# So such types get their public names back here, and release_test.go in archive and capture holds their fields.
without_moved_types() {
	sed -E 's#[a-z./-]+/archive/internal/check\.Summary#CheckSummary#g
		s#[a-z./-]+/(archive|index|check|verdict)\.(Entry|Fault|Finding|FindingKind)#\2#g' |
		sed '/: changed from \(.*\) to \1$/d'
}

status=0
for package in archive behaviors browser capture queue; do
	(cd "$work" && "$apidiff" -w "$package.api" "./$package")
	breaks=$("$apidiff" -incompatible "$work/$package.api" "./$package")
	breaks=$(printf '%s' "$breaks" | without_moved_types)
	if [ -n "$breaks" ]; then
		printf 'Package %s breaks the release:\n%s\n' "$package" "$breaks"
		status=1
	fi
done
exit $status
