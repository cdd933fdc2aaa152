import os
import re
import subprocess
import sys
from pathlib import Path

import boto3
import pytest
import yaml
from cfnlint.api import lint_all
from cfnlint.decode import cfn_yaml

from support.forge import Forge
from support.git import commit, git
from support.runs import cli
from support.sites import page

DEPLOY = Path(__file__).parents[2] / "deploy"
TEMPLATE = (DEPLOY / "aws/monitor.yaml").read_text()


def test_the_template_is_valid():
    assert [match for match in lint_all(TEMPLATE) if match.rule.severity != "informational"] == []


@pytest.mark.usefixtures("aws", "tree")
def test_the_templates_job_records_and_mails(web):
    site, ses = web.site({"/": page("/gone")}), boto3.client("ses")
    known = {"Site": site.url, "History": "weekly", "AWS::Region": "us-east-1", "MailFrom": "links@weekly.test"}
    known |= {"MailInternal": "web@kiln.test", "MailExternal": "editor@kiln.test"}

    def filled(value):
        if isinstance(value, str):
            return value
        return (
            known[value["Ref"]]
            if "Ref" in value
            else re.sub(r"\$\{(\w+)\}", lambda name: known[name[1]], value["Fn::Sub"])
        )

    (job,) = cfn_yaml.loads(TEMPLATE)["Resources"]["Job"]["Properties"]["ContainerDefinitions"]
    environment = {entry["Name"]: filled(entry["Value"]) for entry in job["Environment"]}
    boto3.client("s3").create_bucket(Bucket="weekly")
    ses.verify_email_identity(EmailAddress=known["MailFrom"])
    before = ses.get_send_quota()["SentLast24Hours"]
    assert [cli(*map(filled, job["Command"]), **environment).returncode for _ in range(4)] == [0, 0, 1, 1]
    assert ses.get_send_quota()["SentLast24Hours"] == before + 1


def test_the_workflow_keeps_its_history_between_fresh_checkouts(web, tree, tmp_path):
    origin, forge, site = tree({"README.md": "A"}), Forge(web), web.site({"/": page("/gone")})
    commit()
    script = yaml.safe_load((DEPLOY / "github/monitor.yml").read_text())["jobs"]["monitor"]["steps"][-1]["run"]
    for week in "123":
        git("clone", "-q", "--depth=1", origin.as_uri(), checkout := tmp_path / week / "checkout")
        environment = {"SITE": site.url, "RUNNER_TEMP": str(tmp_path / week), "GITHUB_REPOSITORY": "acme/manual"}
        environment |= {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), **forge.environment}
        environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], cwd=checkout, env=os.environ | environment, check=True
        )
    assert (len(forge.items), git("ls-tree", "--name-only", "unrot-history")) == (1, "unrot.db")
    assert "1 broken link" in (tmp_path / "summary").read_text()
