"""Real git."""

import subprocess


def git(*words, cwd=None, stdin=None):
    author = ("-c", "user.name=Test", "-c", "user.email=test@kiln.test")
    done = subprocess.run(["git", *author, *words], cwd=cwd, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().strip()


def commit(message="Change"):
    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-qm", message)
