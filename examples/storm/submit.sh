#!/usr/bin/env bash
# Compiles the topologies and submits some to the cluster that $STORM_HOME is set up for.
#
#   submit.sh DIR etl|pred...
#
# The workers must see DIR. There NAME.rate holds the messages to offer each
# second; if there is none, it is made, with 400. NAME.ledger is the spout's own
# record of each message.
set -euo pipefail

if (($# < 2)) || [[ ! -d $1 || ! -d ${STORM_HOME-}/lib ]]; then
	echo "usage: STORM_HOME=DIR ${0##*/} DIR etl|pred..., where STORM_HOME holds lib and conf" >&2
	exit 1
fi
dir=$(realpath "$1")
for name in "${@:2}"; do
	[[ -e $dir/$name.rate ]] || echo 400 >"$dir/$name.rate"
done

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
javac --release 17 -proc:none -cp "$STORM_HOME/lib/*" -d "$build/classes" "$(dirname "$0")"/topologies/*.java
jar --create --file "$build/topologies.jar" -C "$build/classes" .
java -XX:TieredStopAtLevel=1 -cp "$STORM_HOME/lib/*:$STORM_HOME/conf:$build/topologies.jar" \
	-Dstorm.jar="$build/topologies.jar" Submit "$dir" "${@:2}"
