"""A script that knows nothing of Holdfast: python deploy.py inline|disk STACK. Its inline program declares no Kubernetes object."""

import json
import os
import sys

import pulumi
from pulumi import automation

kind, stack_name = sys.argv[1:]


def program():
    pulumi.ComponentResource("shop:index:Remainder", "remainder")


if kind == "inline":
    options = automation.LocalWorkspaceOptions(work_dir=os.getcwd())
    stack = automation.select_stack(stack_name, project_name="lab", program=program, opts=options)
else:
    stack = automation.select_stack(stack_name, work_dir=os.getcwd())

outcomes = {}
for operation in ["up", "destroy"]:
    try:
        getattr(stack, operation)(on_event=lambda event: None)
        outcomes[operation] = "succeeded"
    except automation.CommandError as error:
        outcomes[operation] = str(error)
print(json.dumps(outcomes))
