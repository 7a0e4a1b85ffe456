"""Zones."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("sites", sa.Column("is_zone", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("sites", sa.Column("issue_pause", sa.Integer(), nullable=True))
    op.create_table(
        "zone_weights",
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("valid_from", sa.BigInteger(), nullable=False),
        sa.Column("member", sa.Text(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["site"], ["sites.id"], name=op.f("fk_zone_weights_site"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("site", "valid_from", "member", name=op.f("pk_zone_weights")),
    )
    op.create_index("ix_zone_weights_by_member", "zone_weights", ["member"])
