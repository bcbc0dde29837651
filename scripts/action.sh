#!/usr/bin/env bash
# The step of action.yml. It builds locktrace from this checkout, unless $LOCKTRACE names a binary.
set -euo pipefail
shopt -s globstar
: "${LOGS:?name the logs to check}" "${OPTIONS=}"

read -rd '' -a options <<<"$OPTIONS" || true
if [[ $EACH == true ]]; then options+=(--each); fi

logs=()
while read -r pattern; do
    # A pattern that matches nothing is passed on as it is, for locktrace to refuse.
    if [[ -e $pattern ]] || ! matches=$(compgen -G "$pattern" | LC_ALL=C sort); then matches=$pattern; fi
    if [[ $pattern ]]; then mapfile -t -O "${#logs[@]}" logs <<<"$matches"; fi
done <<<"$LOGS"

status=0
"${LOCKTRACE:-$GITHUB_ACTION_PATH/run}" check --output github "${options[@]}" -- "${logs[@]}" || status=$?
verdicts=(pass fail error inconclusive)
echo "verdict=${verdicts[status]:-error}" >>"$GITHUB_OUTPUT"
if [[ $status == 3 && $FAIL_ON_INCONCLUSIVE == false ]]; then status=0; fi
exit "$status"
