#!/bin/sh
# Becomes the program for this platform. A launcher in JavaScript would stay on as its parent,
# and would have to pass on every signal.
package=$(dirname "$(readlink -f "$0")")
case $(uname -m) in
    arm64) processor=aarch64 ;;
    *) processor=$(uname -m) ;;
esac
case $(uname -s) in
    Darwin) platform=$processor-apple-darwin ;;
    *) platform=$processor-unknown-linux-gnu ;;
esac
if [ ! -x "$package/$platform/story-automator" ]; then
    echo "error: this npm package has no program for $platform; build one with Rust instead" >&2
    exit 1
fi
exec "$package/$platform/story-automator" "$@"
