#!/usr/bin/env bash
# Turns public corpora, once you have downloaded and unpacked them, into JSON Lines.
#   corpora.sh fudan FOLDER        Fudan (李荣陆, Fudan University): a folder a class, of GB18030 text files
#   corpora.sh thucnews FOLDER     THUCNews (Tsinghua): a folder a class, of UTF-8 text files
#   corpora.sh headlines FILE      THUCNews headlines: lines of text, a tab, and the label
#   corpora.sh uci FILE COLUMN     UCI tables: comma-separated numbers with no header, the class in that column
set -euo pipefail

case $1 in
  fudan) rtk import --encoding gb18030 --format text --rejects unreadable.txt "$2" ;;
  thucnews) rtk import --encoding utf-8 "$2" ;;
  headlines) rtk import "$2" ;;
  uci) rtk import --format csv --no-header --label "$3" "$2" ;;
  *) echo "unknown corpus: $1" >&2; exit 2 ;;
esac
