"""From this version on, a stored place may also hold its link's role and its page's title.

No table or row changes, since `store/codec.py` reads the shorter places too. The new number keeps earlier releases,
which cannot read the longer ones, from opening the history.
"""

revision, down_revision = "0004", "0003"


def upgrade() -> None:
    pass
