"""Reports a ServiceNow adapter that has gone silent. lc_adapter rules push sets this playbook, and its rules.

A rule runs it each half hour, with a sensor's id, the adapter's name and the seconds of silence that are too many.
Playbooks have version 4 of LimaCharlie's SDK.
"""

import time

HALF_HOUR = 30 * 60
DAY = 24 * 60 * 60
# A run may come late, so it looks back a little further than to the run before.
LOOK_BACK = HALF_HOUR + 5 * 60


def playbook(sdk, data):
    if sdk is None:
        return {"error": "the rule's secret must hold an API key with the permission insight.evt.get"}

    sensor = sdk.sensor(data["sid"])
    now = int(time.time())
    silent_since = now - int(data["seconds"])
    if sensor.getHistoricOverview(silent_since, now):
        return {"data": {"silent": False}}

    # Each detection may open a case. So it reports when the silence begins, and then once a day.
    has_just_begun = bool(sensor.getHistoricOverview(silent_since - LOOK_BACK, silent_since))
    is_first_run_of_day = now % DAY < HALF_HOUR
    if not has_just_begun and not is_first_run_of_day:
        return {"data": {"silent": True}}

    return {
        "cat": "ServiceNow: the adapter has gone silent (on %s)" % data["adapter"],
        "detection": {
            "adapter": data["adapter"],
            "sid": data["sid"],
            "silent_for_at_least_seconds": int(data["seconds"]),
            "triage": "Read the adapter's last log lines, and start it. The instance keeps some logs for only six days.",
        },
    }
