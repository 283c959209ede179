# The watchdog of `offshoot proxy`. It reads commands from the proxy, and ends the agent's processes when that pipe
# closes. This works even if the proxy gets SIGKILL, which is how some editors stop their agents.
#
# Without arguments, the agent's processes are this script's own process group. With arguments, the agent shares the
# group $1 with other programs, and its environment has the variable $2.

trap '' HUP INT QUIT TERM USR1 USR2
PATH=$PATH:/usr/bin:/bin
group=$1 variable=$2 agent= members=

# Prints "PID:PARENT" for each process in the shared group.
list_group() {
  if [ -r /proc/self/stat ]; then
    cat /proc/[0-9]*/stat | LC_ALL=C sed -n "s/^\([0-9]*\) (.*) . \([0-9]*\) $group [^)]*\$/\1:\2/p"
  else
    ps -A -o pid= -o ppid= -o pgid= | sed -n "s/^ *\([0-9]*\)  *\([0-9]*\)  *$group *\$/\1:\2/p"
  fi
}

has_variable() {
  if [ -r /proc/self/stat ]; then
    grep -q "$variable=" "/proc/$1/environ"
  else
    ps -E -ww -o command= -p "$1" | grep -q "$variable="
  fi
}

# Sets `members` to the agent's processes in the shared group: the agent, those with its variable, those that were
# found earlier, and the children of all these.
find_members() {
  entries=$(list_group) known=" $agent $members " members= before=none
  while [ "$members" != "$before" ]; do
    before=$members members=
    for entry in $entries; do
      pid=${entry%:*} parent=${entry#*:}
      case "$known $before " in
        *" $pid "* | *" $parent "*) members="$members $pid" ;;
        *) has_variable "$pid" && members="$members $pid" ;;
      esac
    done
  done
}

send() {
  if [ -n "$group" ]; then
    find_members
    kill -s "$1" $members
  else
    kill -s "$1" 0
  fi
}

# The agent may have started a process group of its own, which has the agent's id.
send_to_all() {
  [ -n "$agent" ] && kill -s "$1" -- "-$agent"
  send "$1"
}

echo
while read -r command value; do
  case $command in
    agent) agent=$value ;;
    send) send "$value" ;;
    exit) exit ;;
  esac
done
send_to_all TERM
send_to_all CONT
sleep 1
send_to_all KILL
