# A rule for the test kit's scripted agent: each step takes a while, costs something and writes
# some lines. The figures come from the step's name, so that every picture has the same.
seed=$(printf %s "$STEP $ITEM" | cksum | cut -d' ' -f1)
name=${ITEM#*-*-}
case $STEP in
create) cents=$((25 + seed % 30)) ;;
dev) cents=$((110 + seed % 170)) ;;
*) cents=$((40 + seed % 50)) ;;
esac

block() { printf '{"type":"assistant","message":{"id":"msg_1","content":[%s]}}\n' "$1"; }
tell() { block "{\"type\":\"text\",\"text\":$(json "$1")}"; }
tool() { block "{\"type\":\"tool_use\",\"id\":\"t\",\"name\":\"$1\",\"input\":{\"$2\":$(json "$3")}}"; }
succeed() {
    printf '{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","result":%s,"total_cost_usd":%se-2,"usage":{"input_tokens":%s,"output_tokens":%s}}\n' \
        "$(json "${REPORT:-Done.}")" "$cents" $((cents * 900)) $((cents * 160))
}

sleep $((1 + cents / 25))
case "$STEP $name $ATTEMPT" in
"dev pay "*)
    say "NEEDS_INPUT: The story names no currency. Are cards charged in euros only?"
    ;;
"review search 1") say "A search for nothing still lists every product." ;;
"review cart "*)
    work
    echo "- [ ] [AI-Review][Medium] Old carts are never emptied [src/cart.ts:41]" >>"$FILE"
    ;;
dev*)
    tell "The story has three acceptance criteria. I start with a failing test for each."
    tool Read file_path src/orders/model.ts
    tool Write file_path "tests/$name.test.ts"
    tool Bash command "npm test -- $name"
    tell "All three fail for the right reason. Now the code."
    tool Write file_path "src/$name.ts"
    tool Edit file_path src/routes.ts
    tool Bash command "npm test"
    case $name in orders | mail) gate "$name" ;; esac
    work
    seq $((cents + seed % 90)) >"src/$name.ts"
    case $name in
    list) say "SUMMARY: The shop lists its products, twenty to a page." ;;
    search) say "SUMMARY: A search matches names and colours, in any letter case." ;;
    cart)
        echo "test('a total has its tax', () => expect(total(100)).toBe(120))" >tests/total.test.ts
        say "SUMMARY: A shopper's cart is still there on the next visit."
        say "ASSUMED: A cart holds at most 99 of one product."
        ;;
    address) say "SUMMARY: An address is checked against its postcode before checkout." ;;
    orders) say "SUMMARY: Shoppers see their past orders, the latest first." ;;
    mail)
        say "SUMMARY: Each order is confirmed by mail."
        say "FOR_A_PERSON: Add the mail service's record to the shop's domain."
        ;;
    track) say "SUMMARY: An order links to its parcel's page at the carrier." ;;
    esac
    ;;
*) work ;;
esac
