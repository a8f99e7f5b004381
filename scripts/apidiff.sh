#!/bin/sh
# Fails if a program that was written against the release would no longer compile. Usage: apidiff.sh APIDIFF COMMIT
set -eu
apidiff=$1 release=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive "$release" | tar -x -C "$work"

status=0
for package in archive behaviors browser capture queue; do
	(cd "$work" && "$apidiff" -w "$package.api" "./$package")
	breaks=$("$apidiff" -incompatible "$work/$package.api" "./$package")
	if [ -n "$breaks" ]; then
		printf 'Package %s breaks the release:\n%s\n' "$package" "$breaks"
		status=1
	fi
done
exit $status
