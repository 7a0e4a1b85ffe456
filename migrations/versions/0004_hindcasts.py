"""Hindcasts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "hindcasts",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("issue_time", sa.BigInteger(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["site"], ["sites.id"], name=op.f("fk_hindcasts_site"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site", "issue_time", name=op.f("pk_hindcasts")),
    )
