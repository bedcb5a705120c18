# Counts the calls that a run makes, and kills its owner at the chosen one. See crash.rs.

# number NAME: numbers this call among those of its name.
number() {
    CALL=
    [ -e "$LAB/crash/owner" ] || return 0
    nth=1
    set -C
    until true 2>/dev/null >"$LAB/crash/$1 $nth" || [ ! -d "$LAB/crash" ]; do nth=$((nth + 1)); done
    set +C
    CALL="$1 #$nth"
}

# enter NAME: numbers this call, and passes the point before it.
enter() {
    number "$1"
    point before
}

# Passes on the answers of a resident git, with a point before each that tells of a moved ref.
relay() {
    while read -r answer; do
        [ "$answer" != "commit: ok" ] || { number "git update-ref checkpoint" && point after; }
        echo "$answer"
    done
}

# point before|after: sets KILLED if the owner died here.
point() {
    [ -n "$CALL" ] && read -r owner 2>/dev/null <"$LAB/crash/owner" || return 0
    echo "$1 $CALL" >>"$LAB/crash/passed"
    read -r chosen <"$LAB/crash/chosen"
    if [ "$chosen" = "$1 $CALL" ]; then
        /bin/rm "$LAB/crash/owner"
        kill -KILL "$owner"
        KILLED=true
    fi
}

# shim NAME PROGRAM ARGUMENTS...
shim() {
    name=$1 program=$2 skip= KILLED=
    shift 2
    [ -z "${STORY_AUTOMATOR_CHILD-}" ] || exec "$program" "$@"
    for word; do
        case $skip$word in
        -c | -C | -L | -f) skip=x ;;
        [a-z]*) if [ -n "$skip" ]; then skip=; else name="$name ${word##*/}" && break; fi ;;
        esac
    done
    # One command saves work and lands it, and a test must be able to name each.
    case "$name: $*" in
    "git update-ref: "*" update-ref --stdin") "$program" "$@" | relay; exit ;;
    "git hash-object: "*" --stdin-paths") exec "$program" "$@" ;;
    "git update-ref: "*" -d "*) name="git delete-ref" ;;
    "git update-ref: "*" refs/story-automator/"*) name="git update-ref checkpoint" ;;
    "git update-ref: "*" refs/heads/story-automator/"*) name="git update-ref run-branch" ;;
    esac
    enter "$name"
    [ -z "$KILLED" ] || exit 1
    "$program" "$@"
    code=$?
    # A question changes nothing, so a kill after it would only repeat the kill before it.
    case ${name#git } in
    cat-file | check-attr | check-ignore | diff | diff-tree | for-each-ref | log | ls-files | \
        ls-tree | merge-base | rev-list | rev-parse | show | status | var | version) ;;
    *) point after ;;
    esac
    exit $code
}
