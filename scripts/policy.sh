#!/bin/sh
# Usage: policy.sh [FLAG=value]...
# Prints the compiler options for these policy flags, or says what is wrong with them and fails.

refuse() {
    printf '%s\n' "$*" >&2
    exit 2
}

values_of() {
    case $1 in
    POLICY) echo default tuned ;;
    LIST) echo implicit explicit segregated ;;
    FIT) echo first next best ;;
    ORDER) echo lifo fifo address ;;
    LINKS) echo offset pointer ;;
    FOOTERS) echo free all ;;
    PLACE) echo tight textbook ;;
    esac
}

[ "$1" != --names ] || exec echo POLICY LIST FIT ORDER LINKS FOOTERS PLACE

options=
for setting; do
    flag=${setting%%=*} value=${setting#*=} valid=
    values=$(values_of "$flag")
    [ "$values" ] ||
        refuse "$setting: no such flag. The flags are: POLICY LIST FIT ORDER LINKS FOOTERS PLACE"
    for known in $values; do
        [ "$known" != "$value" ] || valid=yes
    done
    [ "$valid" ] || refuse "$setting is not valid. $flag is one of: $values"
    case $setting in
    POLICY=tuned) options="$options -DMM_TUNED" ;;
    POLICY=default) ;;
    *) options="$options -D$setting" ;;
    esac
done

case $options in
*-D*-DMM_TUNED* | *-DMM_TUNED*-D*)
    refuse "POLICY=tuned makes every choice itself. Use it alone, or else use any of:" \
        "LIST FIT ORDER LINKS FOOTERS PLACE"
    ;;
*LIST=implicit*ORDER=?ifo* | *ORDER=?ifo*LIST=implicit*)
    refuse "LIST=implicit has no list to insert into, so its only ORDER is address." \
        "ORDER=lifo and ORDER=fifo go with LIST=explicit or LIST=segregated."
    ;;
esac
echo "$options"
