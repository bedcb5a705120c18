#!/bin/sh
# Runs a command without root, in a network namespace that has nothing but loopback.
set -eu
PATH=$PATH:/usr/sbin:/sbin
inside='ip link set lo up && exec "$@"'

if [ "$(id -u)" != 0 ]; then
    # Raising loopback takes a namespace's root; a second namespace gives the user's own id back.
    exec unshare --map-root-user --net sh -c "$inside" sh \
        unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
fi

nobody='setpriv --reuid=65534 --regid=65534 --clear-groups'
if ! $nobody test -x "$(command -v "$1")"; then
    echo "error: the user nobody cannot run $1; set CARGO_TARGET_DIR to a folder that all can read" >&2
    exit 1
fi
exec unshare --net sh -c "$inside" sh $nobody "$@"
