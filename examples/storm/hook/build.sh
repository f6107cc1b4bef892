#!/usr/bin/env bash
# Compiles the hook against the Storm at $STORM_HOME.
#
#   build.sh JAR
set -euo pipefail

if (($# != 1)) || ! compgen -G "${STORM_HOME-}/lib/storm-client-*.jar" >/dev/null; then
	echo "usage: STORM_HOME=DIR ${0##*/} JAR, where DIR holds lib/storm-client-*.jar" >&2
	exit 1
fi

classes=$(mktemp -d)
trap 'rm -rf "$classes"' EXIT
javac --release 11 -proc:none -cp "$STORM_HOME/lib/*" -d "$classes" "$(dirname "$0")"/vrb/storm/*.java
jar --create --file "$1" -C "$classes" .
