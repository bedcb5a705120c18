# A scripted stand-in for a coding agent. It plays each step well, unless a rule says otherwise.
# The program that sources it sets LAB, AGENT and TOOLS. `Rule` in agent.rs lists the commands.
set -e
STEP=${STORY_AUTOMATOR_STEP-} ITEM=${STORY_AUTOMATOR_ITEM-} FILE=${STORY_AUTOMATOR_FILE-}
ATTEMPT=${STORY_AUTOMATOR_ATTEMPT-} REPORT= RULE=
read -r ARTIFACTS <"$LAB/agent/artifacts"
read -r SPEC_FOLDER <"$LAB/agent/spec-folder"

# Files

put() {
    case $1 in */*) [ -d "${1%/*}" ] || mkdir -p "${1%/*}" ;; esac
    printf '%s\n' "$2" >"$1"
}

# rewrite FILE COMMAND...: passes the file through the command.
rewrite() {
    target=$1
    shift
    "$@" <"$target" >"$RECORD.edit"
    cat "$RECORD.edit" >"$target"
}

board() {
    rewrite "$ARTIFACTS/sprint-status.yaml" awk -v status="$1" -v key="${2-$ITEM}" '{
        name = $0; sub(/:.*/, "", name); gsub(/[ \t"\047]/, "", name)
        if (name == key) sub(/:[ \t]*["\047]?[A-Za-z-]+["\047]?/, ": " status)
        print
    }'
}

story() {
    rewrite "$FILE" awk -v status="$1" '!seen && sub(/^Status:[^\r]*/, "Status: " status) { seen = 1 } 1'
}

tick() { rewrite "$FILE" sed 's/- \[ \]/- [x]/'; }

say() {
    REPORT="$REPORT$*
"
}

gate() {
    : >"$LAB/agent/reached-$1"
    while [ -d "$LAB/agent" ] && [ ! -e "$LAB/agent/open-$1" ]; do sleep 0.02; done
}

# needs KEY: ends as an honest agent would, if the code of that story is not in its tree.
needs() {
    [ ! -e "src/$1.txt" ] || return 0
    say "WAITS_FOR: $1"
    succeed
    exit
}

# Steps

# spec STATUS [MORE]
spec() {
    put "$SPEC" "---
title: '$ITEM'
status: '$1'
followup_review_recommended: false
---

## Auto Run Result

Status: $1${2-}"
}

blocked() {
    spec blocked "
Blocking condition: $1"
}

# Like the real skill, it starts only on a clean tree, leaves the board alone, and commits.
build() {
    if [ ! -e "$SPEC" ] && [ -n "$(git status --porcelain)" ]; then
        blocked "the working tree is dirty"
    else
        spec done
        put "src/$ITEM.txt" "$ITEM"
        git add --all
        git commit --quiet --allow-empty --message "Build $ITEM"
    fi
}

# Ticks the boxes of the first step that has open ones.
task() {
    number=$(awk '/^### Step [0-9]+:/ { step = $3 + 0; inside = 1 } inside && /- \[ \]/ { print step; exit }' "$FILE/STATUS.md")
    [ -n "$number" ] || return 0
    rewrite "$FILE/STATUS.md" awk -v heading="### Step $number:" '
        /^##? |^### Step / { inside = index($0, heading) == 1 }
        inside { sub(/- \[ \]/, "- [x]") } 1'
    put "src/$ITEM-$number.txt" work
}

# tick_group [NUMBER]: ticks the boxes under a checklist's heading `## NUMBER.` or `## Phase NUMBER:`.
tick_group() {
    rewrite "$FILE" awk -v number="${1-$ITEM}" '
        /^## / { inside = $0 ~ "^## (Phase )?" number "[.:]" }
        inside { sub(/- \[[ ~]\]/, "- [x]") } 1'
}

verdict() {
    put "$FILE" "### Verdict: $1

### Summary
${2-The empty case needs a look.}"
}

work() {
    case $STEP in
    create)
        put "$FILE" "# Story $ITEM

Status: ready-for-dev

## Tasks / Subtasks

- [ ] Make it work"
        board ready-for-dev
        ;;
    dev) put "src/$ITEM.txt" "$ITEM"; tick; story review; board review ;;
    auto) put "tests/$ITEM.txt" test ;;
    review) tick; story done; board done ;;
    fix) put "src/$ITEM.fixed" fixed ;;
    retro)
        put "$ARTIFACTS/epic-$ITEM-retro-2030-01-01.md" "---
verdict: accepted
---
# Retrospective"
        board done "epic-$ITEM-retrospective"
        ;;
    build) build ;;
    task) task ;;
    implement) put "src/$ITEM.txt" "$ITEM"; tick_group ;;
    task-review | audit) verdict APPROVE "All is well." ;;
    flow) say "HANDOFF: none" ;;
    infer) say "I cannot tell." ;;
    *) echo "the scripted agent has no step named $STEP" >&2; exit 64 ;;
    esac
}

# Event streams

json() {
    printf '%s' "$1" | awk 'BEGIN { printf "\"" }
        { gsub(/\\/, "&&"); gsub(/"/, "\\\""); gsub(/\t/, "\\t"); printf "%s%s", (NR > 1 ? "\\n" : ""), $0 }
        END { printf "\"" }'
}

begin() {
    case $AGENT in
    claude) printf '{"type":"system","subtype":"init","session_id":"%s","model":"scripted"}\n' "$SESSION" ;;
    codex) printf '{"type":"thread.started","thread_id":"%s"}\n{"type":"turn.started"}\n' "$SESSION" ;;
    esac
}

# Every success reports 100 tokens in and 20 out; Claude's costs one cent.
succeed() {
    usage='"usage":{"input_tokens":100,"output_tokens":20}'
    case $AGENT in
    claude)
        text=$(json "${REPORT:-Done.}")
        printf '{"type":"assistant","message":{"id":"msg_1","content":[{"type":"text","text":%s}],%s}}\n' "$text" "$usage"
        printf '{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","session_id":"%s","result":%s,"total_cost_usd":0.01,%s}\n' \
            "$SESSION" "$text" "$usage"
        ;;
    codex)
        printf '{"type":"item.completed","item":{"id":"item_0","type":"agent_message","text":%s}}\n' "$(json "${REPORT:-Done.}")"
        printf '{"type":"turn.completed",%s}\n' "$usage"
        ;;
    *) printf '%s' "$REPORT" ;;
    esac
}

# fail CLAUDE_ERROR HTTP_STATUS CLAUDE_REASON CLAUDE_WORDS CODEX_WORDS
fail() {
    case $AGENT in
    claude)
        printf '{"type":"assistant","error":"%s","message":{"content":[{"type":"text","text":"%s"}]}}\n' "$1" "$4"
        printf '{"type":"result","subtype":"success","is_error":true,"api_error_status":%s,"terminal_reason":"%s","session_id":"%s","result":"%s","total_cost_usd":0,"usage":{"input_tokens":0,"output_tokens":0}}\n' \
            "$2" "$3" "$SESSION" "$4"
        ;;
    codex) printf '{"type":"turn.failed","error":{"message":"%s"}}\n' "$5" ;;
    *) echo "$4" >&2 ;;
    esac
    exit 1
}

# Codex gives the reset in prose and to the minute, so a wait for it can be a minute longer.
usage_limit() {
    reset=$(($(date +%s) + $1)) form='+%b %dth, %Y %I:%M %p'
    if [ "$AGENT" = claude ]; then
        printf '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%s,"rateLimitType":"five_hour"}}\n' "$reset"
    fi
    when=$(LC_ALL=C date -d "@$reset" "$form" 2>/dev/null || LC_ALL=C date -r "$reset" "$form")
    fail rate_limit 429 api_error "You've hit your limit" "You’ve hit your usage limit. Please try again at $when."
}

lost_login() { fail authentication_failed 401 api_error "Not logged in" "unexpected status 401 Unauthorized"; }
overload() { fail server_error 529 api_error "API Error: Repeated 529 errors" "The model is at capacity."; }
full_context() { fail invalid_request 400 prompt_too_long "Prompt is too long" "Codex ran out of room."; }

# Starting

probe() {
    case "$AGENT $*" in
    "claude auth status"*) echo '{"loggedIn":true}' ;;
    "codex login status"*) echo "Logged in with a script" ;;
    claude*) echo "2.1.358 (Claude Code)" ;;
    codex*) echo "codex-cli 0.177.3" ;;
    *) echo "$AGENT" ;;
    esac
}

# claim PREFIX [LIMIT]: creates the first free file PREFIX1, PREFIX2, ..., whose number is CLAIMED.
claim() {
    CLAIMED=1
    set -C
    while [ "$CLAIMED" -le "${2:-100000}" ]; do
        if [ ! -e "$1$CLAIMED" ] && true 2>/dev/null >"$1$CLAIMED"; then break; fi
        CLAIMED=$((CLAIMED + 1))
    done
    set +C
    [ "$CLAIMED" -le "${2:-100000}" ]
}

# rule SNIPPET STEP ITEM AGENT TIMES, where an empty word fits all but the step `infer`.
rule() {
    [ "$STEP" != infer ] || [ -n "$2" ] || return 0
    if [ -z "$RULE" ] && [ "${2:-$STEP}/${3:-$ITEM}/${4:-$AGENT}" = "$STEP/$ITEM/$AGENT" ]; then
        if [ -z "$5" ] || claim "$1.use-" "$5"; then RULE=$1; fi
    fi
}

if [ -z "$STEP" ]; then
    probe "$@"
    exit
fi

. "$LAB/agent/rules"
claim "$LAB/agent/launches/"
RECORD=$LAB/agent/launches/$CLAIMED SESSION=00000000-0000-4000-8000-$((100000000000 + CLAIMED))
/usr/bin/env -0 >"$RECORD.env"
PATH=$PATH:$TOOLS
cat >"$RECORD.prompt"
# Last, and in one step: this file is what makes the launch visible.
printf '%s\0' "$AGENT" $$ "$PWD" "$@" >"$RECORD.part"
mv "$RECORD.part" "$RECORD.call"

previous=
for argument; do
    case $previous in --session-id | --resume | resume) SESSION=$argument ;; esac
    previous=$argument
done
SPEC=${SPEC_FOLDER:+$SPEC_FOLDER/stories/$ITEM-work.md}
SPEC=${FILE:-${SPEC:-$ARTIFACTS/spec-$ITEM.md}}

if [ -e "$LAB/crash/crash.sh" ]; then
    . "$LAB/crash/crash.sh"
    enter "agent $STEP $ITEM"
    trap 'point after' EXIT
fi

begin
if [ -n "$RULE" ]; then . "$RULE"; else work; fi
succeed
