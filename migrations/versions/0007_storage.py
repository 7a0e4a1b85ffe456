"""Which export a site came from, and the marks of retention."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _site() -> sa.Column[str]:
    return sa.Column("site", sa.Text, sa.ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table("restored", _site(), sa.Column("export", sa.Text, nullable=False))
    op.create_table(
        "retention_marks",
        _site(),
        sa.Column("thinned_until", sa.BigInteger, nullable=False),
        sa.Column("read_until", sa.BigInteger, nullable=False),
        sa.Column("last_used", sa.JSON, nullable=False),
    )
