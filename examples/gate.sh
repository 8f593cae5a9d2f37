#!/bin/sh
# A CI step that lets a model through only if it passes the gate in gate.yaml.
# Usage: gate.sh TABLE [FLAGS]. It uses FOLDWISE_URL if that is set, and needs no service if not.
set -u

status=0
foldwise run "$@" --spec "$(dirname "$0")/gate.yaml" --report report.html || status=$?

case $status in
  0) echo "The model may ship." ;;
  3) echo "The model is not good enough. See report.html." >&2 ;;
  *) echo "The model could not be evaluated." >&2 ;;
esac
exit $status
