"""An editor's Cook button: spawns zcook and follows its events. Any arguments go to zcook."""

import json
import subprocess
import sys

with subprocess.Popen(
    ["zcook", "--json", *sys.argv[1:]], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
) as cook:
    done = stale = 0
    for line in cook.stdout:  # a Cancel button would call cook.kill(), which is safe at any moment
        match event := json.loads(line):
            case {"event": "plan"}:
                stale = event["stale"]
            case {"event": "cooked"}:
                done += 1
                print(f"[{done}/{stale}] {event['path']} ({event['ms']} ms)")
            case {"event": "warning" | "error"}:
                print(f"{event['event']}: {event['file']}: {event['message']}")
            case {"event": "done"}:
                print("failed" if event["exit_code"] else f"ready: {event['pak']}")
sys.exit(cook.returncode)
