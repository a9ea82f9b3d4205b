apiVersion: v2
name: lc-adapter
description: Ships ServiceNow logs to LimaCharlie, with one StatefulSet for each adapter.
version: 0.1.0
appVersion: 0.1.0
