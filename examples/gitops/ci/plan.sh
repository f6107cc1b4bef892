#!/usr/bin/env bash
# Brings the observations up to date, and saves a plan as vrb.plan and plan.md.
set -euo pipefail

# A plan cuts only when the record covers quotas.horizon, a week by default.
read -ra observe <<<"${VRB_OBSERVE:--since 7d}"
[[ ${observe[0]} == none ]] || vrb observe "${observe[@]}"

# Exit code 2 means that there are changes.
status=0
vrb plan -input=false -detailed-exitcode -out vrb.plan || status=$?
((status == 0 || status == 2)) || exit "$status"
vrb show -markdown vrb.plan >plan.md

if [[ -n ${GITHUB_OUTPUT-} ]]; then
	echo "changes=$((status == 2))" >>"$GITHUB_OUTPUT"
	cat plan.md >>"$GITHUB_STEP_SUMMARY"
fi
