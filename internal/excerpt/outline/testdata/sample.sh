#!/bin/sh
items=()
(cd /tmp)

usage() {
	cat <<-'TEXT'
	hidden() {
	it's text
	TEXT
}

function git::clean-up {
	echo "$(case $1 in a) echo "}" ;; (b) : ;; esac)" ${#items[@]} ${1#'{'} $# \{ a#b # it's }
	find . -exec rm {} \;
	if case $1 in *) true ;; esac; then echo $((1 << 2)) {a,b} $'\''; fi
	_inner() { :; }
} && echo defined

isolated()
(
	cd "`dirname "$0"`"
)

@test "it cleans up" {
	run usage
}
