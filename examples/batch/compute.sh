#!/bin/sh
# A stock PISA batch, with pisa-mbgng where ETH's wfg variator was. Nothing else changes.
# Usage: compute.sh FOLDER. STOCK_PISA names the folder of ETH's executables; without it,
# our selector and monitor stand in for theirs.
set -eu
VARIATOR=pisa-mbgng # was: $STOCK_PISA/wfg
SELECTOR=${STOCK_PISA:+$STOCK_PISA/spea2}
MONITOR=${STOCK_PISA:+$STOCK_PISA/monitor}

mkdir -p "$1"
cp "$(dirname "$0")"/*_param.txt "$1"
cd "$1"
rm -f variator_sta selector_sta
printf 'alpha 100\nmu 100\nlambda 100\ndim 3\n' | tee variator_cfg >selector_cfg

"$VARIATOR" variator_param.txt variator_ 0.01 &
"${SELECTOR:-pisa-spea2}" selector_param.txt selector_ 0.01 &
"${MONITOR:-pisa-monitor}" variator_param.txt variator_ selector_param.txt selector_ \
    monitor_param.txt wfg4_spea2 0.01
wait
